// A tree's prior as a function of the productions' weights (Eq. 3 or 4), with its slope. The size
// limit's normaliser is left out, since it cancels in any posterior.
#pragma once

#include <span>
#include <vector>

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// How often a tree uses each of its productions, in the grammar's order.
using ProductionTally = std::vector<std::pair<ProductionId, std::uint32_t>>;
ProductionTally tally_productions(Derivation derivation);

class TreePrior {
 public:
  /// One weight for each production, or none for the grammar's own.
  TreePrior(const Problem& problem, std::span<const double> weights);

  [[nodiscard]] double log_prior(const ProductionTally& tally) const;

  /// Adds `scale` times the slope of log_prior to `sums`, which `slopes` then turns into the slope
  /// in each production's log weight. Done in two steps, a tree costs no more than its size.
  void add_slope(const ProductionTally& tally, double scale, std::span<double> sums) const;
  [[nodiscard]] std::size_t sums_needed() const { return weights_.size() + totals_.size(); }
  [[nodiscard]] std::vector<double> slopes(std::span<const double> sums) const;

 private:
  template <class Visit>
  void each_term(const ProductionTally& tally, const Visit& visit) const;

  const Grammar& grammar_;
  bool dirichlet_;
  /// Under a Dirichlet, pseudo-counts.
  std::vector<double> weights_;
  std::vector<double> totals_;
  /// Under fixed weights.
  std::vector<double> log_probabilities_;
};

}  // namespace gramarye
