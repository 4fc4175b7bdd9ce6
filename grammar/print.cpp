// Derivations to text. A tree may be tens of thousands of nodes deep, so its shapes are first
// joined into one flat array, and nothing here recurses over that.
#include <array>
#include <functional>
#include <stdexcept>

#include "grammar/formula.hpp"
#include "grammar/lexer.hpp"
#include "grammar/syntax.hpp"
#include "grammar/utf8.hpp"

namespace gramarye {
namespace {

using namespace gram;

/// A node's arguments are consecutive and come after it. The first term is the root.
struct Term {
  const Expr* expr = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
};
using Terms = std::vector<Term>;

/// A meaning, which messages show, has more.
std::size_t written_arguments(const Expr& expr) {
  if (expr.op == Op::input) return 0;
  return expr.op == Op::recurse ? expr.args.size() / 2 : expr.args.size();
}

/// `fill` replaces each hole. It meets them in preorder, which is the order of a derivation.
Terms lay_out(const Expr& root, const auto& fill) {
  Terms terms{{&root}};
  std::vector<std::size_t> pending{0};
  while (!pending.empty()) {
    const std::size_t at = pending.back();
    pending.pop_back();
    const Expr& expr = fill(*terms[at].expr);
    const std::size_t count = written_arguments(expr);
    terms[at] = {&expr, terms.size(), count};
    for (const Expr& arg : std::span(expr.args).first(count)) terms.push_back({&arg});
    for (std::size_t i = 1; i <= count; ++i) pending.push_back(terms.size() - i);
  }
  return terms;
}

Terms lay_out(const Grammar& grammar, std::span<const ProductionId> derivation) {
  std::size_t next = 0;
  const Expr start{.op = Op::hole};
  return lay_out(start, [&](const Expr& expr) -> const Expr& {
    const Expr* filled = &expr;
    while (filled->op == Op::hole) {
      if (next == derivation.size()) throw std::invalid_argument("the derivation is incomplete");
      filled = &grammar.productions.at(derivation[next++]).shape;
    }
    return *filled;
  });
}

void drop_neutral_items(Terms& terms) {
  for (std::size_t at = terms.size(); at-- > 0;) {
    Term& term = terms[at];
    if (!is_chain(term.expr->op)) continue;
    std::size_t kept = 0;
    for (const Term item : std::span(terms).subspan(term.first, term.count)) {
      if (!is_neutral(*item.expr, term.expr->op)) terms[term.first + kept++] = item;
    }
    term.count = kept;
    if (kept <= 1) term = terms[term.first];
  }
}

Level level_of(const Expr& expr) {
  if (expr.op == Op::literal) {
    return expr.value.type.depth == 0 && expr.value.number < 0 ? Level::sign : Level::atom;
  }
  if (expr.op == Op::conditional || expr.op == Op::exists || expr.op == Op::forall)
    return Level::open;
  const Operator* entry = find_operator(kInfix, expr.op);
  if (entry == nullptr) entry = find_operator(kPrefix, expr.op);
  return entry != nullptr ? entry->level : Level::atom;
}

bool needs_brackets(const Expr& parent, std::size_t position, const Expr& arg) {
  const Level outer = level_of(parent);
  const Level inner = level_of(arg);
  if (parent.op == Op::column || parent.op == Op::subscript)
    return position == 0 && inner < Level::atom;
  // An open form runs as far right as it can, so inside another it needs brackets unless it is the
  // last part.
  if (outer == Level::open) return inner == Level::open && position + 1 < parent.args.size();
  if (outer == Level::atom) return false;
  if (inner != outer) return inner < outer;
  switch (outer) {
    case Level::conjunction:
    case Level::negation:
      return false;
    case Level::disjunction:
      // A chain of `or` has no grouping, so a `xor` in it cannot count on being at its left end.
      return arg.op != parent.op || (parent.op == Op::logical_xor && position > 0);
    case Level::implies:
      return position == 0;
    case Level::iff:
    case Level::sum:
    case Level::product:
      return position > 0;
    default:
      return true;
  }
}

/// What a node writes before its argument at `position`, or after the last one.
std::string punctuation(const Expr& expr, std::size_t position, std::size_t count) {
  const bool first = position == 0;
  const bool last = position == count;
  const auto enclose = [&](const std::string& open, const char* between, const char* close) {
    return (first ? open : "") + (first || last ? "" : between) + (last ? close : "");
  };
  const std::string spelling(spelling_of(expr.op));
  if (find_operator(kInfix, expr.op) != nullptr) {
    if (first || last) return {};
    return expr.op == Op::range ? spelling : ' ' + spelling + ' ';
  }
  if (level_of(expr) == Level::open && is_binder(expr.op)) {
    return enclose(spelling + ' ' + expr.name + " in ", ": ", "");
  }
  if (expr.op == Op::fold) return enclose("fold(" + expr.name + " = ", ", ", ")");
  if (expr.op == Op::fold_step) return enclose(expr.name + " in ", ": ", "");
  if (is_binder(expr.op)) return enclose(spelling + '(' + expr.name + " in ", ": ", ")");
  if (expr.op >= Op::list_size) return enclose(spelling + '(', "", ")");
  switch (expr.op) {
    case Op::literal:
      return to_string(expr.value);
    case Op::logical_not:
      return first ? "not " : "";
    case Op::negate:
      return first ? "-" : "";
    case Op::conditional:
      return std::array{"if ", " then ", " else ", ""}[position];
    case Op::column:
      return last ? print_column(expr.name) : "";
    case Op::subscript:
      return enclose("", position == 1 ? "[" : ", ", "]");
    case Op::list:
      return enclose("[", ", ", "]");
    case Op::lexicon:
      return enclose("{", position + 1 == count ? "}[" : position % 2 == 1 ? ": " : ", ", "]");
    case Op::call:
    case Op::recurse:
      return enclose(expr.name + '(', ", ", ")");
    default:
      return count == 0 ? expr.name : enclose(expr.name + '[', ", ", "]");
  }
}

std::string print(const Terms& terms, std::size_t root = 0) {
  struct Frame {
    std::size_t term;
    std::size_t position;
    bool bracketed;
  };
  std::string text;
  std::vector<Frame> stack{{root, 0, false}};
  while (!stack.empty()) {
    const auto [at, position, bracketed] = stack.back();
    const Term& term = terms[at];
    text += punctuation(*term.expr, position, term.count);
    if (position == term.count) {
      if (bracketed) text += ')';
      stack.pop_back();
      continue;
    }
    ++stack.back().position;
    const bool brackets = needs_brackets(*term.expr, position, *terms[term.first + position].expr);
    if (brackets) text += '(';
    stack.push_back({term.first + position, 0, brackets});
  }
  return text;
}

}  // namespace

std::string gram::print_column(const std::string& name) {
  return is_identifier(name) ? '.' + name : '[' + to_string(text_value(name)) + ']';
}

std::string gram::print_expression(const Expr& expr) {
  return print(lay_out(expr, std::identity()));
}

std::string gram::print_briefly(const Expr& expr) { return abbreviate(print_expression(expr)); }

std::string print_formula(const Grammar& grammar, std::span<const ProductionId> derivation) {
  return print(lay_out(grammar, derivation));
}

std::string print_tidy_formula(const Grammar& grammar, std::span<const ProductionId> derivation) {
  Terms terms = lay_out(grammar, derivation);
  drop_neutral_items(terms);
  return print(terms);
}

std::string print_entry(const Grammar& grammar, std::span<const ProductionId> lexicon,
                        std::size_t entry) {
  Terms terms = lay_out(grammar, lexicon);
  drop_neutral_items(terms);
  return print(terms, terms[0].first + 2 * entry + 1);
}

std::string print_production(const Grammar& grammar, ProductionId production) {
  const Production& chosen = grammar.productions.at(production);
  return grammar.nonterminals[chosen.parent].name + " -> " + print_expression(chosen.shape);
}

}  // namespace gramarye
