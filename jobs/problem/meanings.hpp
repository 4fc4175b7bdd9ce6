// Questions about what a grammar's productions say, all answered by one walk over their meanings.
#pragma once

#include "grammar/grammar.hpp"

namespace gramarye {

template <class Visit>
void for_each_term(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& arg : expr.args) for_each_term(arg, visit);
}

template <class Visit>
void for_each_term(const Grammar& grammar, const Visit& visit) {
  for (const Production& production : grammar.productions) for_each_term(production.meaning, visit);
}

inline bool uses(const Grammar& grammar, Op op) {
  bool found = false;
  for_each_term(grammar, [&](const Expr& term) { found = found || term.op == op; });
  return found;
}

}  // namespace gramarye
