// A nonterminal may fail to derive a tree for two reasons. The data may have left it, or the
// nonterminals that it needs, without productions: that is normal, and it is dropped. Or it may
// recurse with no way out, which is the author's mistake.
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

constexpr NonterminalId kNone = std::numeric_limits<NonterminalId>::max();

bool is_empty(const Nonterminal& nonterminal) { return nonterminal.first == nonterminal.last; }

/// Which nonterminals derive a finite tree.
std::vector<bool> find_finite(const Grammar& grammar, bool empty_is_leaf) {
  return transformed(smallest_trees(grammar, empty_is_leaf), [](auto size) { return size > 0; });
}

/// The nonterminals that `from` leads to through children that `follow` accepts, nearest first.
std::vector<NonterminalId> reachable(const Grammar& grammar, NonterminalId from,
                                     const auto& follow) {
  std::vector<NonterminalId> order{from};
  std::vector<bool> seen(grammar.nonterminals.size());
  seen[from] = true;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Production& production : grammar.productions_of(order[i])) {
      for (const NonterminalId child : production.children) {
        if (seen[child] || !follow(production, child)) continue;
        seen[child] = true;
        order.push_back(child);
      }
    }
  }
  return order;
}

/// Follows `next` from a nonterminal until one comes round again, and returns that cycle.
std::vector<NonterminalId> find_cycle(const Grammar& grammar, NonterminalId id, const auto& next) {
  std::vector<NonterminalId> route;
  std::vector<bool> seen(grammar.nonterminals.size());
  for (; !seen[id]; id = next(id)) {
    seen[id] = true;
    route.push_back(id);
  }
  route.erase(route.begin(), std::ranges::find(route, id));
  route.push_back(id);
  return route;
}

void refuse_endless(const Grammar& grammar) {
  const std::vector<bool> finite = find_finite(grammar, true);
  const auto first = std::find(finite.begin(), finite.end(), false);
  if (first == finite.end()) return;
  const auto cycle = find_cycle(
      grammar, static_cast<NonterminalId>(first - finite.begin()), [&](NonterminalId id) {
        return *std::ranges::find_if(grammar.productions_of(id).front().children,
                                     [&](NonterminalId child) { return !finite[child]; });
      });
  const Nonterminal& endless = grammar.nonterminals[cycle.front()];
  throw InputError(endless.place,
                   fmt::format("`{}` never ends, since it has no alternative that stops: {}",
                               endless.name, print_route(grammar, cycle)),
                   fmt::format("add an alternative that does not lead back to `{}`", endless.name));
}

void report_dropped(const Grammar& grammar, const std::vector<bool>& finite, Workspace& workspace) {
  constexpr std::string_view kHint =
      "each of its alternatives has an empty `for` list, a false `if` or the weight 0; lists such "
      "as `features`, `numeric` and `thresholds(f)` depend on the data";
  if (!finite[kStart]) {
    const auto underived =
        reachable(grammar, kStart, [&](const auto&, NonterminalId id) { return !finite[id]; });
    const NonterminalId cause = *std::ranges::find_if(
        underived, [&](NonterminalId id) { return is_empty(grammar.nonterminals[id]); });
    const Nonterminal& empty = grammar.nonterminals[cause];
    throw InputError(
        empty.place,
        fmt::format("the grammar has no formulas, because `{}` has no productions", empty.name),
        kHint);
  }
  for (NonterminalId id = 0; id < finite.size(); ++id) {
    const Nonterminal& dropped = grammar.nonterminals[id];
    if (finite[id] || dropped.name.ends_with(']')) continue;
    workspace.warn(
        dropped.place,
        fmt::format("`{}` has no productions, so the alternatives that use it are left out",
                    dropped.name),
        is_empty(dropped) ? kHint : "it rests on nonterminals that have none");
  }
}

void keep_finite(Grammar& grammar, const std::vector<bool>& finite) {
  const auto usable = [&](const Production& production) {
    return std::ranges::all_of(production.children, [&](NonterminalId id) { return finite[id]; });
  };
  const auto kept =
      reachable(grammar, kStart, [&](const Production& production, NonterminalId child) {
        return finite[child] && usable(production);
      });
  std::vector<NonterminalId> renumbered(finite.size(), kNone);
  for (NonterminalId id = 0; id < kept.size(); ++id) renumbered[kept[id]] = id;
  Grammar pruned;
  for (const NonterminalId id : kept) {
    Nonterminal nonterminal = std::move(grammar.nonterminals[id]);
    const auto first = static_cast<ProductionId>(pruned.productions.size());
    for (ProductionId p = nonterminal.first; p < nonterminal.last; ++p) {
      Production& production = grammar.productions[p];
      if (!usable(production)) continue;
      production.parent = renumbered[id];
      for (NonterminalId& child : production.children) child = renumbered[child];
      pruned.productions.push_back(std::move(production));
    }
    nonterminal.first = first;
    nonterminal.last = static_cast<ProductionId>(pruned.productions.size());
    pruned.nonterminals.push_back(std::move(nonterminal));
  }
  grammar = std::move(pruned);
}

/// Refuses `A -> B; B -> A`, which gives a formula infinitely many derivations.
void refuse_unit_cycles(const Grammar& grammar) {
  const auto is_unit = [](const Production& production) { return production.shape.op == Op::hole; };
  const std::vector<std::size_t> units = sort_topologically(grammar, is_unit).cyclic_holes;
  if (std::ranges::max(units) == 0) return;
  const auto onward = [&](NonterminalId id) -> const Production& {
    return *std::ranges::find_if(grammar.productions_of(id), [&](const Production& production) {
      return is_unit(production) && units[production.children[0]] > 0;
    });
  };
  const auto first = static_cast<NonterminalId>(std::ranges::max_element(units) - units.begin());
  const auto cycle =
      find_cycle(grammar, first, [&](NonterminalId id) { return onward(id).children[0]; });
  throw InputError(
      onward(cycle.front()).shape.place,
      fmt::format("`{}` derives itself and nothing else: {}",
                  grammar.nonterminals[cycle.front()].name, print_route(grammar, cycle)),
      "remove one of these alternatives; they give a formula endless derivations");
}

}  // namespace

std::string print_route(const Grammar& grammar, std::span<const NonterminalId> route) {
  constexpr std::size_t kAtEachEnd = 5;
  std::string text;
  for (std::size_t i = 0; i < route.size(); ++i) {
    if (i < kAtEachEnd || i + kAtEachEnd >= route.size()) {
      text += (i > 0 ? " -> " : "") + grammar.nonterminals[route[i]].name;
    } else if (i == kAtEachEnd) {
      text += " -> ...";
    }
  }
  return text;
}

void prune(Grammar& grammar, Workspace& workspace) {
  refuse_endless(grammar);
  if (std::ranges::any_of(grammar.nonterminals, is_empty)) {
    const std::vector<bool> finite = find_finite(grammar, false);
    report_dropped(grammar, finite, workspace);
    keep_finite(grammar, finite);
  }
  refuse_unit_cycles(grammar);
}

}  // namespace gramarye::gram
