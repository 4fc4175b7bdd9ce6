// What a saved sample says of each row, with a standard error. The sample has two strata: trees
// whose relative weights are exact, and random draws from the rest. So the error comes from the
// spread among the draws and, unless the strata's masses are exact, from the gap between their
// means.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "jobs/predict/saved_posterior.hpp"

namespace gramarye {

/// One for each class under Task::classes; else the probability that the rule holds, or the mean of
/// its number and the probability that it has one.
std::size_t means_per_row(const Labels& labels);

/// Which of a row's means a value from RuleRunner counts towards, unless the labels are numbers.
class ClassFinder {
 public:
  explicit ClassFinder(const Labels& labels);
  [[nodiscard]] std::optional<std::size_t> find(double value) const;

 private:
  std::map<double, std::size_t> classes_;
};

struct MeansContext {
  const Problem& problem;
  /// On the problem's rows.
  RuleRunner& runner;
  /// As SavedPosterior::unit.
  double unit = 1;
  const Monitor& monitor;
};

/// Row by row, as RowStatistics has them; with those of the noise if each tree has its own. Empty
/// with no trees, or after an interrupt.
/// `listed` and `drawn` are the sample's, as derivations.
std::vector<Estimate> sample_means(const MeansContext& context, const SavedSample& sample,
                                   std::span<const WeightedTree> listed,
                                   std::span<const WeightedTree> drawn);

}  // namespace gramarye
