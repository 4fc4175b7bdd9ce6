#include "core/search/factors.hpp"

#include <array>
#include <bit>

#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kMostFactors = 32;

}  // namespace

std::optional<Factors> Factors::of(const Grammar& grammar) {
  const std::span<const Production> roots = grammar.productions_of(kStart);
  if (!has_lexicon(grammar) || has_words(grammar) || roots.size() < 2 ||
      roots.size() > kMostFactors || roots[0].children.empty()) {
    return std::nullopt;
  }
  Factors factors;
  factors.symbol_ = roots[0].children[0];
  const std::vector<Value> names = names_in(roots.back());
  if (names.size() != roots.size() || names[0] != selector_of(grammar).args[0].value)
    return std::nullopt;
  for (const Production& root : roots) {
    const std::size_t count = &root - roots.data() + 1;
    if (root.children != std::vector(count, factors.symbol_) ||
        rules_of_children(root) != every_node(count) ||
        !std::ranges::equal(names_in(root), std::span(names).first(count))) {
      return std::nullopt;
    }
  }
  factors.callers_.resize(names.size());
  factors.calls_.resize(grammar.productions.size());
  for (ProductionId p = 0; p < grammar.productions.size(); ++p) {
    const std::optional<Value> name = name_called(grammar, grammar.productions[p]);
    const auto factor =
        static_cast<std::uint32_t>(name ? std::ranges::find(names, *name) - names.begin() : 0);
    if (factor == 0 || factor == names.size()) continue;
    if (grammar.productions[p].parent != factors.symbol_) return std::nullopt;
    factors.calls_[p] = {factor, static_cast<std::uint32_t>(factors.callers_[factor].size())};
    factors.callers_[factor].push_back(p);
  }
  const auto children = [&](ProductionId p) { return grammar.productions[p].children; };
  for (const std::vector<ProductionId>& own : std::span(factors.callers_).subspan(1)) {
    if (own.empty() || !std::ranges::equal(own, factors.callers_[1], {}, children, children)) {
      return std::nullopt;
    }
  }
  return factors;
}

std::span<const ProductionId> Factors::next_callers(TreeView tree) const {
  if (count_in(tree) == callers_.size()) return {};
  return callers_[count_in(tree)];
}

void Factors::add(Tree& tree, TreeView body) {
  ++tree[0].production;
  append(tree, body);
  tree[0].size = tree.size();
}

bool Factors::tidy(Tree& tree) const {
  const std::size_t count = count_in(tree);
  std::array<std::uint32_t, kMostFactors + 1> starts{1};
  for (std::size_t i = 0; i < count; ++i) starts.at(i + 1) = starts.at(i) + tree[starts.at(i)].size;
  std::uint32_t reached = 1;
  for (std::uint32_t seen = 0; seen != reached;) {
    const int factor = std::countr_zero(reached & ~seen);
    seen |= 1U << factor;
    for (const Node& node : subtree(tree, starts.at(factor))) {
      if (calls_[node.production].factor >= count) return false;
      reached |= 1U << calls_[node.production].factor;
    }
  }
  const auto kept = static_cast<std::size_t>(std::popcount(reached));
  if (kept == count) return true;
  for (std::size_t factor = count; factor-- > 1;) {
    if ((reached >> factor & 1U) != 0) continue;
    tree.erase(tree.begin() + starts.at(factor), tree.begin() + starts.at(factor + 1));
  }
  tree[0] = {static_cast<ProductionId>(kept - 1), static_cast<std::uint32_t>(tree.size()), 0};
  for (Node& node : tree) {
    const auto [factor, way] = calls_[node.production];
    if (factor > 0) node.production = callers_[std::popcount(reached & ((1U << factor) - 1))][way];
  }
  return true;
}

}  // namespace gramarye::core
