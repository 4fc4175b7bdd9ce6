// A Metropolis sampler that proposes rules from the prior, followed exactly. Whether it moves
// depends on a rule only through its likelihood, so rules are grouped into levels of equal
// likelihood, and the distribution after any number of steps has a closed form (Liu 1996).
#pragma once

#include <span>
#include <vector>

#include "semantics/columnar/column.hpp"

namespace gramarye {

class MetropolisLevels {
 public:
  /// `prior` is of each rule, and must outlive it. At first all have one likelihood.
  explicit MetropolisLevels(std::span<const double> prior);

  void set_log_likelihoods(std::span<const double> logs);
  /// Adds to the log likelihood of the rules whose bits are set.
  void add_where(const Word* bits, double term);
  [[nodiscard]] double log_likelihood(std::size_t rule) const { return logs_[level_of_[rule]]; }

  /// Moves a distribution over the rules on by a Poisson number of steps, of this mean.
  void advance(double steps, std::span<double> held) const;

 private:
  /// Makes levels of some candidates, and returns each one's. A NaN is left out.
  std::vector<std::uint32_t> sort_levels(std::span<const double> candidates);

  std::span<const double> prior_;
  std::vector<std::uint32_t> level_of_;
  /// For each level, from the least likely: its log likelihood, and its rules' prior. That is
  /// minus zero if it has none.
  std::vector<double> logs_;
  std::vector<double> masses_;
};

}  // namespace gramarye
