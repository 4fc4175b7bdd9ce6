// The moves. Each is reversible by itself and is derived from the grammar's shape alone. New nodes
// come from the prior given the rest of the tree, so the prior cancels from most Hastings terms and
// heavy-tailed sizes are proposed as often as the prior gives them.
#pragma once

#include <optional>

#include "core/moves/kernel.hpp"

namespace gramarye::core {

/// Appendix C: regrows a uniformly chosen subtree with the weights as fixed probabilities. Under a
/// fixed prior it does not update the production counts, so it must not be mixed with other moves.
double regrow_by_weights(Kernel& kernel);

/// Replaces the whole tree by an independent draw from the prior.
double redraw(Kernel& kernel);
/// The same with the weights as fixed probabilities: a modest tree to start from. Under a
/// Dirichlet it is not a valid move.
double redraw_by_weights(Kernel& kernel);
/// Regrows a uniformly chosen subtree.
double regrow(Kernel& kernel);
/// Regrows a subtree of a uniformly chosen recursive nonterminal, however rare its nodes are.
double regrow_branch(Kernel& kernel);
/// Changes a node's production, keeping those children that the new one has a place for.
double reshape(Kernel& kernel);
/// Exchanges two subtrees of one nonterminal.
double swap_subtrees(Kernel& kernel);
/// Inserts a node above a subtree, as in C becoming `P and C`, or deletes such a node.
double insert_or_delete(Kernel& kernel);
/// Inserts or deletes many such nodes at once: up to a third of those of one nonterminal.
double insert_or_delete_many(Kernel& kernel);

/// A Gibbs choice among the leaves that could stand at one site.
double choose_leaf(Kernel& kernel);
/// insert_or_delete, with one leaf of the inserted part chosen in the light of the data.
double guided_insert_or_delete(Kernel& kernel);

/// From a tree in the kernel's bank of rules to any other there, however far apart they are.
double jump(Kernel& kernel);
/// Gives one word of a lexicon the meaning that it has in another lexicon of the bank.
double recombine_word(Kernel& kernel);

std::uint32_t child_position(TreeView tree, std::uint32_t parent, std::size_t index);
/// One of the children that are `id`, uniformly.
std::optional<std::size_t> pick_child(std::span<const NonterminalId> children, NonterminalId id,
                                      Random& random);

/// A wrapper is a node with a child of its own nonterminal, so it can be inserted above a subtree
/// or deleted. Positions are in the larger of the two trees.
struct Wrapper {
  std::uint32_t at;
  /// The child that takes the wrapper's place in the smaller tree.
  std::uint32_t kept;
  double log_term;
};

// The halves of insert_or_delete, which leave a finished proposal or give nothing.
std::optional<Wrapper> propose_insertion(Kernel& kernel);
std::optional<Wrapper> propose_deletion(Kernel& kernel);
/// Takes a wrapper of the walker's tree, and its other children, out of the counts.
void uncount_wrapper(Kernel& kernel, const Wrapper& wrapper);

}  // namespace gramarye::core
