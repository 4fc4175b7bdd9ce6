// A grammar after expansion and checking: what every later layer works from.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "grammar/expr.hpp"

namespace gramarye {

using NonterminalId = std::uint32_t;
using ProductionId = std::uint32_t;

/// The productions of one tree, in preorder.
using Derivation = std::vector<ProductionId>;

inline constexpr NonterminalId kStart = 0;

/// A variable that a binder introduces. Binders share one only when nonterminals below them use it.
struct Variable {
  std::string name;
  Type type;
};

struct Production {
  NonterminalId parent = 0;
  /// The nonterminal of each hole, left to right.
  std::vector<NonterminalId> children;
  /// Positive and finite.
  double weight = 1;
  /// As written, with `for` variables replaced by their values: what is printed and parsed back.
  Expr shape;
  /// The same with every `def` inlined and every node typed: what is evaluated. A hole may appear
  /// in it any number of times.
  Expr meaning;
  /// The column of each mention of a feature, for complexity and feature weights.
  std::vector<std::uint32_t> features;
  /// The alternative that made it, counted through the grammar's files in the order of reading.
  std::uint32_t alternative = 0;
  /// The value of that alternative's first `for` variable, as a literal; empty if it has none.
  std::string variant;
};

struct Nonterminal {
  /// With its indices, as in `F["f1"]`.
  std::string name;
  Type type;
  /// Its productions are [first, last).
  ProductionId first = 0;
  ProductionId last = 0;
  /// The variables that some tree below it uses without binding them, ascending.
  std::vector<std::uint32_t> free_variables;
  Place place;
};

/// What one run of a program on one row may use. Past a limit its output is undefined.
struct ProgramLimits {
  std::uint32_t steps = 10'000;
  /// Self-calls under way at once.
  std::uint32_t depth = 100;
  /// Items in a list that it makes.
  std::uint32_t length = 1'000;
  /// Of a stochastic program: no run that is less probable than this need be followed, and no
  /// further ones once this many different outputs have been found.
  double probability = 1e-9;
  std::uint32_t outputs = 1'000;
};

/// Invariants: every nonterminal is reachable and derives a finite tree; the start symbol has no
/// free variable; no nonterminal derives itself alone.
struct Grammar {
  std::vector<Nonterminal> nonterminals;
  std::vector<Production> productions;
  std::vector<Variable> variables;
  ProgramLimits limits;
  /// Whether some production makes a random choice, so that a rule denotes a distribution.
  bool stochastic = false;

  [[nodiscard]] std::span<const Production> productions_of(NonterminalId id) const {
    return {productions.data() + nonterminals[id].first,
            productions.data() + nonterminals[id].last};
  }
};

/// Calls `visit` on every part of every production's meaning.
template <class Visit>
void for_each_term(const Grammar& grammar, const Visit& visit) {
  for (const Production& production : grammar.productions) for_each_term(production.meaning, visit);
}

inline bool uses(const Grammar& grammar, Op op) {
  bool found = false;
  for_each_term(grammar, [&](const Expr& term) { found = found || term.op == op; });
  return found;
}

inline bool gives_leaves(const Grammar& grammar) {
  return grammar.nonterminals[kStart].type.kind == Kind::leaf;
}

inline bool calls_itself(const Production& production) {
  return mentions(production.meaning, Op::recurse);
}

}  // namespace gramarye
