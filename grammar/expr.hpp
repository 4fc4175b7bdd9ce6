// Expressions, from the parser's output to the typed meaning of a production.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "grammar/error.hpp"
#include "grammar/value.hpp"

namespace gramarye {

enum class Op {
  // Never in a meaning.
  name,       ///< `name`
  subscript,  ///< args[0][args[1], ...]

  literal,   ///< `value`
  hole,      ///< the production's child number `index`
  self,      ///< `x`
  context,   ///< the objects of x's scene
  objects,   ///< every object of x's table
  leaf,      ///< a group of objects; each that a rule has is a different one
  variable,  ///< Grammar::variables[index], written `name`
  column,    ///< feature `name`, Vocabulary::columns[index], of the object args[0]
  call,      ///< `name`(args); in a meaning, Vocabulary::functions[index]
  list,      ///< [args]
  /// The input `name`, number `index`. In a meaning, args[0] is its value outside any self-call.
  input,
  /// A self-call. The first half of `args` are the new inputs, and the second half every Op::input.
  /// With `index` 1 it is remembered: within a run, equal inputs get the value of the first call.
  recurse,
  /// {args[0]: args[1], args[2]: args[3], ...}[args.back()]. Before it is expanded it may be
  /// {args[0]: args[1] for `name` in args[2]}[args[3]].
  lexicon,

  logical_not,
  logical_and,  ///< two or more arguments
  logical_or,   ///< two or more arguments
  logical_xor,
  implies,
  iff,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  member,  ///< args[0] in args[1]
  range,   ///< the integers from args[0] to args[1], inclusive
  negate,
  add,
  subtract,
  multiply,
  divide,       ///< always real
  modulo,       ///< takes the sign of the divisor
  conditional,  ///< if args[0] then args[1] else args[2]

  // Binders: variable `index`, written `name`, runs over the list args[0] in the body args[1].
  // `size(L)`, `sum(L)`, `min(L)` and `max(L)` of a list are written with the ops further down.
  exists,
  forall,
  count,
  sum,
  minimum,
  maximum,
  map,
  /// The variable starts as args[0], which need not be a list. The body is an Op::fold_step, whose
  /// own body gives the variable's next value for each item.
  fold,
  fold_step,
  filter,  ///< the items for which the body holds

  list_size,
  list_sum,
  list_minimum,
  list_maximum,
};

inline bool is_binder(Op op) { return op >= Op::exists && op <= Op::filter; }

/// Nesting is limited when text is read, so walking an expression by recursion is safe.
struct Expr {
  Op op = Op::literal;
  Type type;
  std::uint32_t index = 0;
  std::string name;
  Value value;
  std::vector<Expr> args;
  Place place;
};

/// Calls `visit` on an expression and everything in it.
template <class Visit>
void for_each_term(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& arg : expr.args) for_each_term(arg, visit);
}

/// Whether any node of the expression has this op.
inline bool mentions(const Expr& expr, Op op) {
  return expr.op == op ||
         std::ranges::any_of(expr.args, [op](const Expr& arg) { return mentions(arg, op); });
}

}  // namespace gramarye
