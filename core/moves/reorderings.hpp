// The reorderings of a tree, such as `a or b or c` and `c or a or b`. They use the same
// productions, so they have the same prior, and often they have the same meaning too.
//
// A cluster is a connected set of nodes of one nonterminal. A reordering rebuilds each cluster from
// its own productions in any shape, and deals the subtrees that hang from it to any places that
// suit them. A cluster of one node stays as it is, so `x < y` does not become `y < x`.
#pragma once

#include <cstdint>
#include <vector>

#include "core/prior.hpp"

namespace gramarye::core {

class Reorderings {
 public:
  Reorderings(const Prior& prior, TreeView tree);

  /// The same for all the reorderings of one tree.
  [[nodiscard]] std::uint64_t hash() const { return clusters_[0].hash; }
  /// The log of how many distinct trees they are.
  [[nodiscard]] double log_count() const;
  /// One of them, uniformly.
  [[nodiscard]] Derivation draw(Random& random) const;

 private:
  struct Cluster {
    NonterminalId symbol = 0;
    std::uint64_t hash = 0;
    /// Where its own lie in `productions_` and in `hanging_`.
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t first_hanging = 0;
    std::uint32_t hanging = 0;
  };

  void arrange(const Cluster& cluster, std::span<ProductionId> productions, Random& random) const;

  const Prior* prior_;
  /// Each comes before those that hang from it.
  std::vector<Cluster> clusters_;
  /// Within a cluster of several nodes both are sorted, the second by nonterminal and then by hash.
  std::vector<ProductionId> productions_;
  std::vector<std::uint32_t> hanging_;
};

}  // namespace gramarye::core
