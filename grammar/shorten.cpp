#include "grammar/shorten.hpp"

#include <optional>

namespace gramarye {
namespace {

/// Keeps the subtree [from, to) in place of the one at [at, end), under `parent` if there is one.
struct Cut {
  std::size_t at;
  std::size_t end;
  std::size_t from;
  std::size_t to;
  std::optional<ProductionId> parent;

  [[nodiscard]] std::size_t dropped() const { return end - at - (to - from) - (parent ? 1 : 0); }

  [[nodiscard]] Derivation applied_to(const Derivation& tree) const {
    const auto place = [&](std::size_t index) {
      return tree.begin() + static_cast<std::ptrdiff_t>(index);
    };
    Derivation shorter(place(0), place(at));
    if (parent) shorter.push_back(*parent);
    shorter.insert(shorter.end(), place(from), place(to));
    shorter.insert(shorter.end(), place(end), tree.end());
    return shorter;
  }
};

std::size_t end_of_subtree(const Grammar& grammar, const Derivation& tree, std::size_t at) {
  for (std::size_t open = 1; open > 0; ++at) {
    open += grammar.productions[tree[at]].children.size();
    --open;
  }
  return at;
}

std::vector<Cut> cuts_at(const Grammar& grammar, const Derivation& tree, std::size_t at) {
  const Production& production = grammar.productions[tree[at]];
  const Nonterminal& symbol = grammar.nonterminals[production.parent];
  const std::size_t end = end_of_subtree(grammar, tree, at);
  std::vector<Cut> cuts;
  std::size_t from = at + 1;
  for (const NonterminalId child : production.children) {
    const std::size_t to = end_of_subtree(grammar, tree, from);
    if (child == production.parent) cuts.push_back({at, end, from, to, std::nullopt});
    for (ProductionId id = symbol.first; production.children.size() > 1 && id < symbol.last; ++id) {
      const std::vector<NonterminalId>& children = grammar.productions[id].children;
      if (children.size() == 1 && children[0] == child) cuts.push_back({at, end, from, to, id});
    }
    from = to;
  }
  return cuts;
}

}  // namespace

Derivation shorten_derivation(const Grammar& grammar, Derivation derivation,
                              const std::function<bool(const Derivation&)>& acceptable,
                              const std::function<bool()>& stop) {
  const auto cut_at = [&](std::size_t at, std::size_t fewest) {
    for (const Cut& cut : cuts_at(grammar, derivation, at)) {
      if (cut.dropped() < fewest || stop()) continue;
      Derivation shorter = cut.applied_to(derivation);
      if (!acceptable(shorter)) continue;
      derivation = std::move(shorter);
      return true;
    }
    return false;
  };
  const auto sweep = [&](std::size_t fewest) {
    const std::size_t size = derivation.size();
    for (std::size_t at = 0; at < derivation.size() && !stop();) {
      if (!cut_at(at, fewest)) ++at;
    }
    return derivation.size() < size;
  };
  // Large parts go first, which makes every later try cheaper.
  constexpr std::size_t kLargePart = 8;
  sweep(kLargePart);
  while (sweep(1)) {
  }
  return derivation;
}

}  // namespace gramarye
