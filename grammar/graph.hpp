// A grammar as a graph, in which each production leads from its parent to its children.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

/// For each nonterminal, the productions that have it as a child, once for each such hole.
std::vector<std::vector<ProductionId>> users_of(const Grammar& grammar);

/// For each nonterminal, the size of its smallest tree, or 0 if it derives none. Sizes saturate
/// instead of overflowing. If `empty_is_leaf`, a nonterminal with no productions has size 1.
std::vector<std::uint64_t> smallest_trees(const Grammar& grammar, bool empty_is_leaf = false);

struct TopologicalOrder {
  /// The nonterminals that lead to no cycle, each after all of its children.
  std::vector<NonterminalId> acyclic;
  /// For each nonterminal, how many of its productions' holes lead to a cycle.
  std::vector<std::size_t> cyclic_holes;
};

/// Follows only the productions that `follow` accepts.
TopologicalOrder sort_topologically(const Grammar& grammar,
                                    const std::function<bool(const Production&)>& follow);

}  // namespace gramarye
