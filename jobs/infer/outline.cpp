#include "jobs/infer/outline.hpp"

#include "core/tree.hpp"
#include "grammar/formula.hpp"

namespace gramarye {

std::vector<OutlineNode> outline_derivation(const Grammar& grammar,
                                            std::span<const ProductionId> derivation) {
  constexpr std::size_t kMostOutlined = 48;
  const Tree tree = make_tree(grammar, derivation);
  std::vector<OutlineNode> outline;
  std::vector<std::size_t> positions;
  const auto add = [&](std::size_t at, std::optional<std::size_t> parent) {
    outline.push_back({print_production(grammar, tree[at].production), parent, tree[at].size});
    positions.push_back(at);
  };
  add(0, std::nullopt);
  for (std::size_t next = 0; next < outline.size(); ++next) {
    const std::size_t at = positions[next];
    const std::size_t children = grammar.productions[tree[at].production].children.size();
    if (outline.size() + children > kMostOutlined) continue;
    for (std::size_t child = at + 1; child < at + tree[at].size; child += tree[child].size) {
      add(child, next);
    }
  }
  return outline;
}

}  // namespace gramarye
