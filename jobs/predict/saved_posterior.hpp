// A posterior set free of its data. It keeps what the grammar was expanded against, so that the
// same productions come out again, and it names productions by their text rather than their
// numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jobs/problem/problem.hpp"

namespace gramarye {

struct InferResult;

struct SavedFeature {
  /// With no rows. A numeric one has its values only if the grammar read them.
  Feature feature;
  std::vector<double> thresholds;
  bool incomplete = false;
};

struct SavedTree {
  /// In preorder, as positions in SavedPosterior::productions until `predict` looks them up.
  std::vector<std::uint32_t> productions;
  double probability = 0;
  /// Kept for a best rule, and for every tree if the noise of classes, or its leaves, were learned.
  std::optional<LabelNoise> noise;
};

/// Posterior::sample of one run, with what it takes to tell the error of a mean over it.
struct SavedSample {
  /// Their probabilities are in exact proportion. Both lists are empty if no rule was found.
  std::vector<SavedTree> listed;
  /// Random draws that stand for all other trees.
  std::vector<SavedTree> drawn;
  /// Whether the mass of `listed` is exact too.
  bool exact = false;
  /// How many independent draws from the whole posterior it is worth; none if it has no such error.
  std::optional<double> effective_draws;
  /// Any error that those draws do not show, in the units of a prediction.
  double further_error = 0;
  /// Whether these are only the best trees that a search found, so that errors are not known.
  bool searched = false;
  /// The first merged rule. Not every saved run has it.
  std::optional<SavedTree> best_rule;

  /// Whether every tree has its noise.
  [[nodiscard]] bool has_noise() const;
};

struct SavedPosterior {
  Overrides overrides;
  /// Of these, only `label`, `id`, `repeats`, `context`, `split` and `missing` are kept.
  DataOptions columns;
  std::optional<double> cutoff;
  std::vector<SavedFeature> features;
  std::vector<std::string> relations;
  std::vector<std::string> alphabet;
  /// The name of the output kind, and its classes, with no rows.
  std::string task;
  Labels labels;
  /// LabelScale. Not every saved run has the centre.
  std::optional<double> centre;
  double unit = 1;
  /// Of the features, scenes, relations and labels as they were read, however they were spelled.
  std::string data_digest;
  bool converged = false;
  std::vector<std::string> productions;
  /// One for each component.
  std::vector<SavedSample> samples;
};

/// Its trees are still derivations, and have no noise.
SavedSample sample_of(const Posterior& posterior, Estimator estimator = Estimator::visits,
                      double unit = 1);

/// Keeps the heaviest trees, and stands for the rest by evenly spaced draws.
void thin(SavedSample& sample, std::size_t most);

SavedPosterior save_posterior(const Problem& problem, const InferResult& result,
                              const Overrides& overrides, const DataOptions& columns);

}  // namespace gramarye
