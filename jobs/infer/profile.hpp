// What the posterior's rules are made of, after Goodman et al. (2008): their complexity (Eq. 8),
// the weight of each feature (Eq. 9) and the productions' probabilities (Appendix D). One pass over
// the sample gives all three, in time that does not grow with the grammar.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jobs/problem/request.hpp"

namespace gramarye {

struct Profile {
  /// The rules that mention features `from` to `to` times; no `to` means no upper end.
  struct Complexity {
    std::size_t from = 0;
    std::optional<std::size_t> to;
    double probability = 0;
  };
  struct FeatureWeight {
    std::string feature;
    double weight = 0;
  };
  struct ProductionUse {
    std::string production;
    double prior = 0;
    /// Equal to `prior` under fixed weights, where `uses` tells more.
    double probability = 0;
    /// How often a rule uses it, on average.
    double uses = 0;
  };

  /// Bins with no mass are left out.
  std::vector<Complexity> complexity;
  /// In the order of the columns.
  std::vector<FeatureWeight> feature_weights;
  /// The most used of those that have an alternative, in the grammar's order.
  std::vector<ProductionUse> productions;
};

/// Averages over the runs that found a rule.
Profile make_profile(const Problem& problem, std::span<const Run> runs);

}  // namespace gramarye
