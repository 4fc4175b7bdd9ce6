#include <numeric>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye::gram {

namespace {

void warn_of_long_ranges(const Grammar& grammar, Workspace& workspace) {
  for_each_term(grammar, [&](const Expr& term) {
    if (term.op != Op::range || term.args[0].op != Op::literal || term.args[1].op != Op::literal ||
        term.args[1].value.number - term.args[0].value.number < grammar.limits.length) {
      return;
    }
    workspace.warn(term.place,
                   fmt::format("a list of over {} items is undefined, so nothing can be drawn from "
                               "this one",
                               grammar.limits.length),
                   "raise `length` and `outputs` in the grammar's `limits`");
  });
}

}  // namespace

void find_random_choices(Grammar& grammar, std::span<const std::vector<Expr>> repeated,
                         Workspace& workspace) {
  for_each_term(grammar, [&](const Expr& term) {
    grammar.stochastic = grammar.stochastic ||
                         (term.op == Op::call && workspace.vocabulary.functions[term.index].random);
  });
  if (!grammar.stochastic) return;
  warn_of_long_ranges(grammar, workspace);
  std::vector<bool> random(grammar.nonterminals.size());
  const auto may_choose = [&](const Expr& expr, const Production& production) {
    bool found = workspace.is_random(expr);
    for_each_term(expr, [&](const Expr& term) {
      found = found || (term.op == Op::recurse && term.index == 0) ||
              (term.op == Op::hole && random[production.children[term.index]]);
    });
    return found;
  };
  const std::vector<std::vector<ProductionId>> users = users_of(grammar);
  std::vector<ProductionId> pending(grammar.productions.size());
  std::iota(pending.begin(), pending.end(), ProductionId{0});
  while (!pending.empty()) {
    const Production& production = grammar.productions[pending.back()];
    pending.pop_back();
    if (random[production.parent] || !may_choose(production.meaning, production)) continue;
    random[production.parent] = true;
    append(pending, users[production.parent]);
  }
  for (ProductionId p = 0; p < repeated.size(); ++p) {
    for (const Expr& argument : repeated[p]) {
      if (!may_choose(argument, grammar.productions[p])) continue;
      workspace.warn(argument.place,
                     fmt::format("a `def` uses `{}` more than once, and each use makes its random "
                                 "choices afresh",
                                 print_briefly(argument)),
                     "to use one value twice, pass it to `recurse` as an input, or use `recall`");
    }
  }
}

}  // namespace gramarye::gram
