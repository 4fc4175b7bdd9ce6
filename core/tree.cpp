#include "core/tree.hpp"

#include <numeric>

#include "grammar/vectors.hpp"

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

Derivation derivation_of(TreeView tree) { return transformed(tree, &Node::production); }

std::vector<std::uint32_t> every_node(std::size_t size) {
  std::vector<std::uint32_t> positions(size);
  std::iota(positions.begin(), positions.end(), 0U);
  return positions;
}

}  // namespace gramarye
