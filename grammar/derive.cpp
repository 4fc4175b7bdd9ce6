// Text to derivations: tries the formula as written, then without `and true` and `or false`, and
// otherwise explains the failure.
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "grammar/lexer.hpp"
#include "grammar/matcher.hpp"
#include "grammar/workspace.hpp"

namespace gramarye {
namespace {

using namespace gram;

void read_columns(Expr& expr) {
  for (Expr& arg : expr.args) read_columns(arg);
  if (expr.op != Op::subscript || expr.args.size() != 2 || !is_a(expr.args[1].type, Kind::text))
    return;
  expr.op = Op::column;
  expr.name = expr.args[1].value.text;
  expr.args.pop_back();
}

void tidy(Expr& expr) {
  for (Expr& arg : expr.args) tidy(arg);
  if (!is_chain(expr.op)) return;
  std::vector<Expr> items;
  for (Expr& item : expr.args) {
    if (item.op == expr.op) {
      std::ranges::move(item.args, std::back_inserter(items));
    } else if (!is_neutral(item, expr.op)) {
      items.push_back(std::move(item));
    }
  }
  if (items.size() > 1) {
    expr.args = std::move(items);
  } else if (items.empty()) {
    expr = literal(boolean_value(expr.op == Op::logical_and), expr.place);
  } else {
    expr = std::move(items.front());
  }
}

Expr parse_formula(std::string_view formula) {
  Expr parsed = parse_expression(checked_source({"formula", std::string(formula)}));
  read_columns(parsed);
  return parsed;
}

std::optional<double> number_in(const Expr& expr) {
  const bool negative = expr.op == Op::negate;
  const Expr& plain = negative ? expr.args[0] : expr;
  if (plain.op != Op::literal || !is_number(plain.value.type)) return std::nullopt;
  return negative ? -plain.value.number : plain.value.number;
}

void collect_thresholds(const Expr& expr, std::vector<Threshold>& thresholds) {
  for (const Expr& arg : expr.args) collect_thresholds(arg, thresholds);
  if (expr.op < Op::less || expr.op > Op::greater_equal) return;
  for (const std::size_t side : {0U, 1U}) {
    const std::optional<double> number = number_in(expr.args[1 - side]);
    if (number && expr.args[side].op == Op::column) {
      thresholds.push_back({expr.args[side].name, *number});
    }
  }
}

Op without_equality(Op op) {
  if (op == Op::less_equal) return Op::less;
  return op == Op::greater_equal ? Op::greater : op;
}

/// How far the numbers of a shape are from those of a formula; infinite if they differ in more than
/// that and whether a comparison is strict.
double distance(const Expr& shape, const Expr& formula) {
  const std::optional<double> own = number_in(shape);
  const std::optional<double> other = number_in(formula);
  if (own && other) return std::abs(*own - *other);
  const bool alike =
      formula.op == Op::name || without_equality(shape.op) == without_equality(formula.op);
  if (!alike || shape.name != formula.name || shape.value != formula.value ||
      shape.args.size() != formula.args.size()) {
    return std::numeric_limits<double>::infinity();
  }
  double sum = 0;
  for (std::size_t i = 0; i < shape.args.size(); ++i) {
    sum += distance(shape.args[i], formula.args[i]);
  }
  return sum;
}

std::string suggest_leaf(const Grammar& grammar, const Expr& underivable) {
  const auto closest = std::ranges::min_element(
      grammar.productions, {},
      [&](const Production& own) { return distance(own.shape, underivable); });
  if (std::isfinite(distance(closest->shape, underivable))) {
    return fmt::format("did you mean `{}`?", print_expression(closest->shape));
  }
  constexpr std::size_t kMostCompared = 5000;
  std::vector<std::string> leaves;
  for (const Production& production : grammar.productions) {
    if (leaves.size() == kMostCompared) break;
    if (production.children.empty()) leaves.push_back(print_expression(production.shape));
  }
  std::string nearest = did_you_mean(print_expression(underivable), leaves);
  if (!nearest.empty()) return nearest;
  return fmt::format("write it as the grammar does, as in `{}`", leaves.front());
}

}  // namespace

std::vector<Threshold> thresholds_in(std::string_view formula) {
  std::vector<Threshold> thresholds;
  collect_thresholds(parse_formula(formula), thresholds);
  return thresholds;
}

std::vector<DerivationClass> derive_formula(const Grammar& grammar, std::string_view formula) {
  Expr parsed = parse_formula(formula);
  if (auto classes = Matcher(grammar, parsed, false).derive(); !classes.empty()) return classes;
  tidy(parsed);
  Matcher matcher(grammar, parsed, true);
  if (auto classes = matcher.derive(); !classes.empty()) return classes;
  if (const Expr* underivable = matcher.find_underivable(parsed)) {
    throw InputError(underivable->place,
                     fmt::format("the grammar cannot derive `{}`", print_briefly(*underivable)),
                     suggest_leaf(grammar, *underivable));
  }
  const Nonterminal& start = grammar.nonterminals[kStart];
  throw InputError(
      parsed.place,
      "the grammar cannot derive this formula: it has the leaves, but does not combine them so",
      fmt::format("operators, order and brackets matter, and a formula begins with a production "
                  "such as `{}`",
                  print_production(grammar, start.last - 1)));
}

}  // namespace gramarye
