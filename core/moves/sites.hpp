// Where the structural moves apply, worked out once from the grammar's shape.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model.hpp"
#include "core/prior.hpp"

namespace gramarye::core {

class Sites {
 public:
  /// Without leaves, and so without guided moves.
  explicit Sites(const Prior& prior);
  /// The evaluator only supplies the notes of the leaves.
  Sites(const Prior& prior, Evaluator& evaluator);

  [[nodiscard]] const Prior& prior() const { return prior_; }

  /// Nonterminals with infinitely many trees. Their nodes are few but decide a tree's shape.
  [[nodiscard]] std::span<const NonterminalId> unbounded() const { return unbounded_; }
  /// Nonterminals with a production that has the nonterminal itself as a child.
  [[nodiscard]] std::span<const NonterminalId> wrappable() const { return wrappable_; }
  /// Those productions, which can wrap a subtree.
  [[nodiscard]] std::span<const ProductionId> wrappers(NonterminalId id) const {
    return wrappers_[id];
  }
  [[nodiscard]] bool wraps(ProductionId production) const { return wraps_[production] != 0; }
  /// Nonterminals that have leaves.
  [[nodiscard]] std::span<const NonterminalId> guided() const { return guided_; }

  /// Here a leaf is a small subtree that a guided move replaces whole, such as a literal with its
  /// feature: its root's children have few trees each. Empty if the nonterminal has fewer than two,
  /// or too many to list.
  [[nodiscard]] std::span<const Tree> leaves(NonterminalId id) const { return leaves_[id]; }
  /// Whether each tree with this root is among its nonterminal's leaves.
  [[nodiscard]] bool starts_leaf(ProductionId production) const {
    return starts_leaf_[production] != 0;
  }

 private:
  void find_leaves(NonterminalId id, Evaluator& evaluator, double& room);

  const Prior& prior_;
  std::vector<NonterminalId> unbounded_;
  std::vector<NonterminalId> wrappable_;
  std::vector<std::vector<ProductionId>> wrappers_;
  std::vector<std::uint8_t> wraps_;
  std::vector<NonterminalId> guided_;
  std::vector<std::vector<Tree>> leaves_;
  std::vector<std::uint8_t> starts_leaf_;
};

}  // namespace gramarye::core
