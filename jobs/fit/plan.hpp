// What `fit` and `compare` are asked to do, and the first step of both: the experiment, people's
// responses to it, and which parameters are free.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/experiment/concepts.hpp"
#include "jobs/experiment/hold_out.hpp"
#include "jobs/fit/set_values.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {

struct HierarchyOptions {
  bool wanted = false;
  /// The parameters that have one value for everyone.
  std::vector<std::string> shared;
  /// Each is NAME=LOW..HIGH, and NAME=SCALE.
  std::vector<std::string> median_priors;
  std::vector<std::string> spread_priors;
  /// From each chain.
  std::optional<std::uint32_t> draws;
};

struct FitRequest {
  RunSettings settings{.tolerance = kPoolTolerance};
  bool two_category = false;
  EpisodeOptions episodes;
  ResponseOptions responses;
  Choice choice = Choice::matching;
  /// The models that are fitted: a rival's name, or an empty one for the grammar's learner.
  std::vector<std::string> models = {""};
  /// What to fit besides eta and the likelihood's parameters, of which --set fixes any it names.
  std::vector<std::string> free;
  /// As Solution::factor_spread.
  double weight_spread = 1;
  /// Fit nothing at all.
  bool fixed = false;
  /// With `fixed`: predict every row, whether or not there are responses to score.
  bool predict_rows = false;
  /// With `fixed`: read no responses at all.
  bool ignore_responses = false;
  HierarchyOptions hierarchy;
  HoldOutOptions hold_out;
  std::uint32_t permutations = 0;
  /// Error rates are averaged over the rows that agree in these columns.
  std::vector<std::string> curve;

  [[nodiscard]] bool fits_weights() const;
};

struct FitPlan {
  /// Throws InputError for a request that cannot work, before anything is sampled.
  FitPlan(ProblemRequest problem, FitRequest its_request);

  FitRequest request;
  SetValues set;
  std::shared_ptr<const Experiment> experiment;
  std::vector<Component> components;
  Concepts concepts;
  /// For each group; empty if rows are only to be predicted.
  std::vector<Answers> answers;
  /// Likewise; empty if nothing is held out.
  std::vector<Folds> folds;

  /// The choices that were made in reading the responses.
  std::vector<std::string> notes;
  /// Besides those of the problem.
  std::vector<std::string> warnings;

  /// Of the first model, for messages.
  [[nodiscard]] const std::string& model_name() const {
    return request.models[0].empty() ? experiment->problem.name : request.models[0];
  }
  [[nodiscard]] RuleOptions rule_options() const;
  /// The pools of every design, summed or with their first samples. None if no model holds rules.
  [[nodiscard]] std::optional<Pools> make_pools(Scheduler scheduler) const;
  [[nodiscard]] std::unique_ptr<Learner> make_learner(std::string_view name,
                                                      const std::optional<Pools>& pools) const;
  /// Where the search for a learner starts, with what is free marked so.
  [[nodiscard]] Solution start(const Learner& learner) const;
};

/// Throws InputError unless people's responses can be modelled, and by this rule of choice.
void check_choice(const Problem& problem, Choice choice);

/// Throws InputError if --free names something that none of these plans has.
void check_free(std::span<const std::unique_ptr<const FitPlan>> plans);

}  // namespace gramarye
