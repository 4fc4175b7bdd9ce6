#include "core/tree.hpp"

#include <numeric>

#include "core/random.hpp"

namespace gramarye {
namespace {

template <class Range, class Get>
std::uint64_t hash_productions(const Range& range, Get get) {
  std::uint64_t hash = 1;
  for (const auto& item : range) hash = mix_hash(hash, get(item));
  return hash | 1U;
}

}  // namespace

std::uint64_t hash_of(TreeView tree) {
  return hash_productions(tree, [](const Node& node) { return node.production; });
}

std::uint64_t hash_of(const Derivation& derivation) {
  return hash_productions(derivation, std::identity());
}

void set_sizes(const Grammar& grammar, std::span<Node> tree) {
  for (std::size_t at = tree.size(); at-- > 0;) {
    std::uint32_t size = 1;
    const std::size_t arity = grammar.productions[tree[at].production].children.size();
    for (std::size_t child = 0; child < arity; ++child) size += tree[at + size].size;
    tree[at].size = size;
  }
}

Tree make_tree(const Grammar& grammar, std::span<const ProductionId> derivation) {
  Tree tree(derivation.size());
  for (std::size_t at = 0; at < tree.size(); ++at) tree[at].production = derivation[at];
  set_sizes(grammar, tree);
  return tree;
}

void replace_subtree(Tree& tree, std::uint32_t site, TreeView nodes) {
  const std::uint32_t old_size = tree[site].size;
  for_each_ancestor(tree, site,
                    [&](std::uint32_t at) { tree[at].size += nodes.size() - old_size; });
  const auto gap = tree.erase(tree.begin() + site, tree.begin() + site + old_size);
  tree.insert(gap, nodes.begin(), nodes.end());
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
