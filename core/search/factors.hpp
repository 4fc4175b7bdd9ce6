// For a grammar whose lexicons differ only in how many factors they have: what a search needs in
// order to add a factor, and to drop those that nothing calls.
#pragma once

#include <optional>
#include <vector>

#include "core/tree.hpp"

namespace gramarye::core {

class Factors {
 public:
  /// None unless each lexicon is the next smaller with one more rule, every rule is a child of one
  /// nonterminal, and those after the first can all be called in the same ways.
  static std::optional<Factors> of(const Grammar& grammar);

  [[nodiscard]] NonterminalId symbol() const { return symbol_; }
  /// The productions that call the factor that `add` would add; none if there is no room for it.
  [[nodiscard]] std::span<const ProductionId> next_callers(TreeView tree) const;
  static void add(Tree& tree, TreeView body);
  /// Drops the factors that the first does not lead to, and renumbers the calls of the rest. False
  /// if it calls one that the tree lacks.
  bool tidy(Tree& tree) const;

 private:
  /// Of a production: the factor that it calls, or 0, and its place among that factor's callers.
  struct Call {
    std::uint32_t factor = 0;
    std::uint32_t way = 0;
  };

  /// The start symbol's productions come first, and each has one more factor than the last.
  static std::size_t count_in(TreeView tree) { return tree[0].production + 1; }

  NonterminalId symbol_ = 0;
  /// For each factor.
  std::vector<std::vector<ProductionId>> callers_;
  std::vector<Call> calls_;
};

}  // namespace gramarye::core
