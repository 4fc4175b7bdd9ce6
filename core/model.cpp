#include "core/model.hpp"

#include <vector>

namespace gramarye {

void Evaluator::score_options(std::span<Node> tree, Stale stale, std::uint32_t site,
                              std::span<const Tree* const> options, std::span<double> scores) {
  score(tree, stale, kNoFloor);
  // Kept between calls so that a step allocates nothing.
  thread_local std::vector<std::uint32_t> ancestors;
  thread_local Tree variant;
  ancestors.clear();
  for_each_ancestor(tree, site, [](std::uint32_t at) { ancestors.push_back(at); });
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Tree& option = *options[i];
    variant.assign(tree.begin(), tree.begin() + site);
    variant.insert(variant.end(), option.begin(), option.end());
    variant.insert(variant.end(), tree.begin() + site + tree[site].size, tree.end());
    for (const std::uint32_t at : ancestors) variant[at].size += option[0].size - tree[site].size;
    scores[i] = score(variant, ancestors, kNoFloor);
  }
}

}  // namespace gramarye
