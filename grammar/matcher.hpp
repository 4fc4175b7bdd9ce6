// Finds the derivations of a formula by matching shapes against its tree, top down with a memo. A
// chain of `and` or of `or` has no grouping, so a goal is a nonterminal and a run of a chain's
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
  /// may be no end to those, so only the ones that add fewest are found.
  Matcher(const Grammar& grammar, const Expr& formula, bool padded);

  std::vector<DerivationClass> derive();
  /// The first operand of the formula's connectives that no production gives, if there is one.
  const Expr* find_stranger(const Expr& part);

 private:
  /// The arguments [begin, end) of a node: all of them, unless it is a chain.
  struct Run {
    const Expr* node;
    std::size_t begin;
    std::size_t end;
    auto operator<=>(const Run&) const = default;
  };
  /// Derivations with equal production counts, of which `signature` is an additive hash.
  struct Way {
    std::uint64_t signature = 0;
    double count = 1;
    std::uint32_t padding = 0;
    std::uint32_t trail = 0;
  };
  using Ways = std::vector<Way>;
  /// One production, or two trails end to end. Trail 0 is empty.
  struct Trail {
    std::uint32_t left = 0;
    std::uint32_t right = 0;
    ProductionId production = 0;
  };
  struct Answer {
    Ways ways;
    /// The last rounds in which the goal was started and finished.
    std::uint32_t opened = 0;
    std::uint32_t closed = 0;
  };
  using Memo = std::map<std::pair<NonterminalId, Run>, Answer>;

  static Run whole(const Expr& node) { return {&node, 0, node.args.size()}; }
  static void merge(Ways& ways);
  void find_candidates();
  void find_chain_makers(Op op);
  [[nodiscard]] bool may_span(const Expr& pattern, const Production& production, Op op) const;
  void spend(std::size_t steps);
  Ways solve(const Expr& pattern, const Production& production, Run run);
  void settle_missing();
  Ways attempt(NonterminalId id, Run run);
  Ways ask(NonterminalId id, Run run);
  Ways match(const Expr& pattern, const Production& production, Run run);
  Ways match_chain(const Expr& pattern, const Production& production, Run run);
  Ways match_items(const Expr& pattern, const Production& production, Op op, Run items);
  void append_joined(const Ways& before, const Ways& after, Ways& out);
  bool gives(const Expr& pattern, const Production& production, const Expr& part);
  [[nodiscard]] Derivation follow(std::uint32_t trail) const;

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
  std::vector<Trail> trails_{{}};
  std::uint32_t round_ = 1;
  bool met_cycle_ = false;
  bool changed_ = false;
  std::size_t steps_ = 0;
};

}  // namespace gramarye::gram
