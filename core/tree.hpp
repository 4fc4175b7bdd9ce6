// Derivation trees as flat arrays, so that a proposal is a few block copies and no allocation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

struct Node {
  ProductionId production;
  /// Nodes in the subtree, this one included. The first child follows at once, and each later child
  /// follows the previous child's subtree.
  std::uint32_t size;
  /// The evaluator's own summary of the subtree, such as its value or a hash. It travels with the
  /// subtree, which is how unchanged parts of a proposal escape evaluation.
  std::uint64_t note;
};

/// Nodes in preorder.
using Tree = std::vector<Node>;
using TreeView = std::span<const Node>;

/// The positions, ascending, of the nodes whose notes are out of date. With a node come all of
/// its ancestors.
using Stale = std::span<const std::uint32_t>;

inline TreeView subtree(TreeView tree, std::uint32_t at) { return tree.subspan(at, tree[at].size); }

/// Calls `visit` with the position of each ancestor of `site`, from the root down. Those before
/// `from` are left out.
template <class Visit>
void for_each_ancestor(TreeView tree, std::uint32_t site, Visit visit, std::uint32_t from = 0) {
  for (std::uint32_t at = from; at < site;) {
    const std::uint32_t end = at + tree[at].size;
    if (end > site) {
      visit(at++);
    } else {
      at = end;
    }
  }
}

/// A tree with its score, and notes that are up to date.
struct ScoredTree {
  TreeView tree;
  double score = 0;
};

/// Puts a whole tree, which must lie elsewhere, in place of the subtree at `site`.
void replace_subtree(Tree& tree, std::uint32_t site, TreeView nodes);

/// Works out the sizes from the productions.
void set_sizes(const Grammar& grammar, std::span<Node> tree);

/// The tree of a derivation, with no notes yet.
Tree make_tree(const Grammar& grammar, std::span<const ProductionId> derivation);
Derivation derivation_of(TreeView tree);

/// Of the productions alone, and never zero.
std::uint64_t hash_of(TreeView tree);
std::uint64_t hash_of(const Derivation& derivation);
/// 0, 1, ..., size - 1: what is stale in a tree with no notes.
std::vector<std::uint32_t> every_node(std::size_t size);

}  // namespace gramarye
