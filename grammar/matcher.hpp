// Finds the derivations of a formula by matching shapes against its tree, top down with a memo. A
// chain of `and` or of `or` has no grouping, so a goal is a nonterminal and a span of a chain's
// items. Goals wait on an explicit stack, since a right-recursive list is as deep as it is long.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "grammar/formula.hpp"
#include "grammar/syntax.hpp"

namespace gramarye::gram {

class Matcher {
 public:
  /// If `padded`, derivations may add `and true` and `or false` to a formula that has none. There
  /// may be infinitely many of those, so only the ones that add fewest are found.
  Matcher(const Grammar& grammar, const Expr& formula, bool padded);

  std::vector<DerivationClass> derive();
  /// The first operand of the formula's connectives that no production gives, if there is one.
  const Expr* find_underivable(const Expr& part);

 private:
  /// The arguments [begin, end) of a node: all of them, unless it is a chain.
  struct Span {
    const Expr* node;
    std::size_t begin;
    std::size_t end;
    auto operator<=>(const Span&) const = default;
  };
  /// A set of derivations with equal production counts. `signature` is an additive hash of the
  /// counts, `padding` is how many `true` and `false` they add, and `trace` leads to one of them.
  struct Parse {
    std::uint64_t signature = 0;
    double count = 1;
    std::uint32_t padding = 0;
    std::uint32_t trace = 0;
  };
  using Parses = std::vector<Parse>;
  /// A sequence of productions, shared between parses: one production, or two traces end to end.
  /// Trace 0 is empty.
  struct Trace {
    std::uint32_t left = 0;
    std::uint32_t right = 0;
    ProductionId production = 0;
  };
  struct Answer {
    Parses parses;
    /// The last rounds in which the goal was started and finished.
    std::uint32_t opened = 0;
    std::uint32_t closed = 0;
  };
  using Memo = std::map<std::pair<NonterminalId, Span>, Answer>;

  static Span whole(const Expr& node) { return {&node, 0, node.args.size()}; }
  static void merge(Parses& parses);
  void find_candidates();
  void find_chain_makers(Op op);
  [[nodiscard]] bool may_span(const Expr& pattern, const Production& production, Op op) const;
  void spend(std::size_t steps);
  Parses solve(const Expr& pattern, const Production& production, Span span);
  void solve_missing();
  Parses match_productions(NonterminalId id, Span span);
  Parses look_up_goal(NonterminalId id, Span span);
  Parses match(const Expr& pattern, const Production& production, Span span);
  Parses match_chain(const Expr& pattern, const Production& production, Span span);
  Parses match_items(const Expr& pattern, const Production& production, Op op, Span items);
  void append_joined(const Parses& before, const Parses& after, Parses& out);
  bool gives(const Expr& pattern, const Production& production, const Expr& part);
  [[nodiscard]] Derivation derivation_of(std::uint32_t trace) const;

  const Grammar& grammar_;
  const Expr& formula_;
  bool padded_;
  Expr true_ = literal(boolean_value(true), {});
  Expr false_ = literal(boolean_value(false), {});
  /// For each nonterminal, the productions whose columns and constants all occur in the formula.
  std::vector<std::vector<ProductionId>> candidates_;
  /// Whether a nonterminal's formula can be a chain of `and`, or of `or`.
  std::array<std::vector<bool>, 2> makes_chain_;
  Memo memo_;
  std::vector<Memo::iterator> missing_;
  std::vector<Trace> traces_{{}};
  std::uint32_t round_ = 1;
  bool met_cycle_ = false;
  bool changed_ = false;
  std::size_t steps_ = 0;
};

}  // namespace gramarye::gram
