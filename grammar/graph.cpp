#include "grammar/graph.hpp"

#include <algorithm>
#include <limits>
#include <queue>

namespace gramarye {

std::vector<std::vector<ProductionId>> users_of(const Grammar& grammar) {
  std::vector<std::vector<ProductionId>> users(grammar.nonterminals.size());
  for (ProductionId p = 0; p < grammar.productions.size(); ++p) {
    for (const NonterminalId child : grammar.productions[p].children) users[child].push_back(p);
  }
  return users;
}

// Knuth's generalisation of Dijkstra's algorithm, which fixes the sizes from the smallest up.
std::vector<std::uint64_t> smallest_trees(const Grammar& grammar, bool empty_is_leaf) {
  using Candidate = std::pair<std::uint64_t, NonterminalId>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  std::vector<std::size_t> open_holes;
  for (const Production& production : grammar.productions) {
    open_holes.push_back(production.children.size());
    if (production.children.empty()) candidates.emplace(1, production.parent);
  }
  for (NonterminalId id = 0; empty_is_leaf && id < grammar.nonterminals.size(); ++id) {
    if (grammar.productions_of(id).empty()) candidates.emplace(1, id);
  }
  const auto users = users_of(grammar);
  std::vector<std::uint64_t> sizes(grammar.productions.size(), 1);
  std::vector<std::uint64_t> smallest(users.size());
  while (!candidates.empty()) {
    const auto [size, id] = candidates.top();
    candidates.pop();
    if (smallest[id] != 0) continue;
    smallest[id] = size;
    for (const ProductionId p : users[id]) {
      sizes[p] += std::min(size, std::numeric_limits<std::uint64_t>::max() - sizes[p]);
      if (--open_holes[p] == 0) candidates.emplace(sizes[p], grammar.productions[p].parent);
    }
  }
  return smallest;
}

TopologicalOrder sort_topologically(const Grammar& grammar,
                                    const std::function<bool(const Production&)>& follow) {
  std::vector<std::size_t> open_holes(grammar.nonterminals.size());
  for (const Production& production : grammar.productions) {
    if (follow(production)) open_holes[production.parent] += production.children.size();
  }
  std::vector<NonterminalId> order;
  for (NonterminalId id = 0; id < open_holes.size(); ++id) {
    if (open_holes[id] == 0) order.push_back(id);
  }
  const auto users = users_of(grammar);
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const ProductionId p : users[order[i]]) {
      const Production& user = grammar.productions[p];
      if (follow(user) && --open_holes[user.parent] == 0) order.push_back(user.parent);
    }
  }
  return {std::move(order), std::move(open_holes)};
}

}  // namespace gramarye
