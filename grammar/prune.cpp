// A nonterminal may fail to derive a tree for two reasons. The data may have left it, or all that
// it rests on, without productions: that is normal, and it is dropped. Or it may recurse with no
// way out, which is the author's mistake.
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

constexpr NonterminalId kNone = std::numeric_limits<NonterminalId>::max();

bool is_empty(const Nonterminal& nonterminal) { return nonterminal.first == nonterminal.last; }

std::span<const Production> productions_of(const Grammar& grammar, NonterminalId id) {
  const Nonterminal& nonterminal = grammar.nonterminals[id];
  return std::span(grammar.productions)
      .subspan(nonterminal.first, nonterminal.last - nonterminal.first);
}

/// Which nonterminals derive a finite tree.
std::vector<bool> find_finite(const Grammar& grammar, bool forgive_empty) {
  std::vector<bool> finite(grammar.nonterminals.size());
  std::vector<NonterminalId> pending;
  const auto mark = [&](NonterminalId id) {
    if (!finite[id]) pending.push_back(id);
    finite[id] = true;
  };
  std::vector<std::size_t> open_holes;
  for (const Production& production : grammar.productions) {
    open_holes.push_back(production.children.size());
    if (production.children.empty()) mark(production.parent);
  }
  for (NonterminalId id = 0; forgive_empty && id < finite.size(); ++id) {
    if (is_empty(grammar.nonterminals[id])) mark(id);
  }
  const auto users = users_of(grammar);
  while (!pending.empty()) {
    const NonterminalId id = pending.back();
    pending.pop_back();
    for (const ProductionId user : users[id]) {
      if (--open_holes[user] == 0) mark(grammar.productions[user].parent);
    }
  }
  return finite;
}

/// The nonterminals that `from` leads to through children that `follow` accepts, nearest first.
std::vector<NonterminalId> reach(const Grammar& grammar, NonterminalId from, const auto& follow) {
  std::vector<NonterminalId> order{from};
  std::vector<bool> seen(grammar.nonterminals.size());
  seen[from] = true;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Production& production : productions_of(grammar, order[i])) {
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
        return *std::ranges::find_if(productions_of(grammar, id).front().children,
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
    const auto lost =
        reach(grammar, kStart, [&](const auto&, NonterminalId id) { return !finite[id]; });
    const NonterminalId cause = *std::ranges::find_if(
        lost, [&](NonterminalId id) { return is_empty(grammar.nonterminals[id]); });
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
  const auto kept = reach(grammar, kStart, [&](const Production& production, NonterminalId child) {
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

/// Peels off nonterminals whose unit productions all lead to peeled ones. The rest reach a cycle.
void refuse_unit_cycles(const Grammar& grammar) {
  const auto is_unit = [](const Production& production) { return production.shape.op == Op::hole; };
  std::vector<std::size_t> units(grammar.nonterminals.size());
  for (const Production& production : grammar.productions) {
    if (is_unit(production)) ++units[production.parent];
  }
  std::vector<NonterminalId> peeled;
  for (NonterminalId id = 0; id < units.size(); ++id) {
    if (units[id] == 0) peeled.push_back(id);
  }
  const auto users = users_of(grammar);
  for (std::size_t i = 0; i < peeled.size(); ++i) {
    for (const ProductionId user : users[peeled[i]]) {
      const Production& production = grammar.productions[user];
      if (is_unit(production) && --units[production.parent] == 0)
        peeled.push_back(production.parent);
    }
  }
  if (peeled.size() == units.size()) return;
  const auto onward = [&](NonterminalId id) -> const Production& {
    return *std::ranges::find_if(productions_of(grammar, id), [&](const Production& production) {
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

std::vector<std::vector<ProductionId>> users_of(const Grammar& grammar) {
  std::vector<std::vector<ProductionId>> users(grammar.nonterminals.size());
  for (ProductionId p = 0; p < grammar.productions.size(); ++p) {
    for (const NonterminalId child : grammar.productions[p].children) users[child].push_back(p);
  }
  return users;
}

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
