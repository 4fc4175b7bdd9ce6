// The one way to ask for a posterior. A request holds all that sets one; `solve` answers it by an
// exact sum or by sampling, and a pool of rules (jobs/reweighting) by reweighting earlier answers.
// Two categories are a mixture of requests, and each class against the rest is a request of its
// own.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/exec/scheduler.hpp"
#include "jobs/problem/problem.hpp"
#include "semantics/table_model.hpp"

namespace gramarye {

struct PosteriorRequest {
  const Objects* objects = nullptr;
  /// With the labels that the rule is to give.
  std::vector<Observation> examples;
  ChosenLikelihood likelihood;
  /// For each production; empty for the grammar's own.
  std::vector<double> weights;
  Component component;
};

/// Under the grammar's own likelihood and weights. `examples` have the problem's labels.
PosteriorRequest request_for(const Problem& problem, const Component& component,
                             const Objects& objects, std::span<const Observation> examples);

/// Its statistics predict the request's own objects, unless others are given.
std::unique_ptr<TableModel> model_for(const Problem& problem, const PosteriorRequest& request,
                                      const Objects* predicted = nullptr);

/// Throws the InputError for examples that no rule allows.
[[noreturn]] void refuse_examples(const Problem& problem, const PosteriorRequest& request);
/// Does so if the likelihood allows no rule at all, which a sampler would seek in vain.
void refuse_if_ruled_out(const Problem& problem, const PosteriorRequest& request,
                         const TableModel& model);

/// Throws InputError if the examples are proved impossible.
Posterior solve(const Problem& problem, const PosteriorRequest& request, const TableModel& model,
                const RunSettings& settings, const Monitor& monitor);

/// What one run of an engine may use.
struct Allotment {
  RunSettings settings;
  Monitor monitor;
};

/// Gives a job's run number `number` the threads and time of `scheduler`, and a seed of its own;
/// run 0 keeps the user's seed. An answer needs all of its `parts` runs, so each gets a moment even
/// if it starts after the time limit or an interrupt.
Allotment allot(const RunSettings& settings, std::size_t number, std::size_t parts,
                const Scheduler& scheduler);

/// One component's posterior, with what is needed to read it.
struct Run {
  PosteriorRequest request;
  std::unique_ptr<TableModel> model;
  Posterior posterior;
};

/// Solves each component on some of the problem's examples, as runs from `first_number` on.
std::vector<Run> solve_components(const Problem& problem, std::span<const Component> components,
                                  std::span<const Observation> examples, const Objects& predicted,
                                  const RunSettings& settings, const Scheduler& scheduler,
                                  std::size_t first_number = 0);

/// The evidence of an even mixture, from that of each part. None if some part has none.
std::optional<Estimate> mixture_evidence(std::span<const std::optional<Estimate>> parts);

}  // namespace gramarye
