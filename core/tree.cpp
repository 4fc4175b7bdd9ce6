#include "core/tree.hpp"

#include <numeric>

namespace gramarye {

Tree make_tree(const Grammar& grammar, std::span<const ProductionId> derivation) {
  Tree tree(derivation.size());
  for (std::size_t at = tree.size(); at-- > 0;) {
    std::uint32_t size = 1;
    const std::size_t arity = grammar.productions[derivation[at]].children.size();
    for (std::size_t child = 0; child < arity; ++child) size += tree[at + size].size;
    tree[at] = {derivation[at], size, 0};
  }
  return tree;
}

// It runs for every recorded draw, where filling in place is measurably cheaper than appending.
Derivation derivation_of(TreeView tree) {
  Derivation derivation(tree.size());
  for (std::size_t at = 0; at < tree.size(); ++at) derivation[at] = tree[at].production;
  return derivation;
}

std::vector<std::uint32_t> every_node(std::size_t size) {
  std::vector<std::uint32_t> positions(size);
  std::iota(positions.begin(), positions.end(), 0U);
  return positions;
}

}  // namespace gramarye
