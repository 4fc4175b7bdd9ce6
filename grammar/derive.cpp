// Text to derivations: tries the formula as written, then tidied, then explains the failure.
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

std::string suggest_leaf(const Grammar& grammar, const Expr& stranger) {
  constexpr std::size_t kMostCompared = 5000;
  std::vector<std::string> leaves;
  for (const Production& production : grammar.productions) {
    if (leaves.size() == kMostCompared) break;
    if (production.children.empty()) leaves.push_back(print_expression(production.shape));
  }
  std::string nearest = did_you_mean(print_expression(stranger), leaves);
  if (!nearest.empty()) return nearest;
  return fmt::format("write it as the grammar does, as in `{}`", leaves.front());
}

}  // namespace

std::vector<DerivationClass> derive_formula(const Grammar& grammar, std::string_view formula) {
  Expr parsed = parse_expression(admit({"formula", std::string(formula)}));
  read_columns(parsed);
  if (auto classes = Matcher(grammar, parsed, false).derive(); !classes.empty()) return classes;
  tidy(parsed);
  Matcher matcher(grammar, parsed, true);
  if (auto classes = matcher.derive(); !classes.empty()) return classes;
  if (const Expr* stranger = matcher.find_stranger(parsed)) {
    throw InputError(stranger->place,
                     fmt::format("the grammar cannot derive `{}`", print_briefly(*stranger)),
                     suggest_leaf(grammar, *stranger));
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
