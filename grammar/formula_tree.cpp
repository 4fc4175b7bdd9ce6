#include "grammar/formula_tree.hpp"

#include <bit>
#include <ranges>

#include "grammar/syntax.hpp"
#include "grammar/workspace.hpp"

namespace gramarye {
namespace {

using namespace gram;

/// For each node of a derivation, the positions of its children.
std::vector<std::vector<std::size_t>> children_in(const Grammar& grammar,
                                                  const Derivation& derivation) {
  std::vector<std::vector<std::size_t>> children(derivation.size());
  std::vector<std::size_t> later;
  for (std::size_t at = derivation.size(); at-- > 0;) {
    for (std::size_t left = grammar.productions[derivation[at]].children.size(); left > 0; --left) {
      children[at].push_back(later.back());
      later.pop_back();
    }
    later.push_back(at);
  }
  return children;
}

Expr chain_of(Op op, std::vector<Expr> items) {
  if (items.empty()) return literal(boolean_value(op == Op::logical_and), {});
  return items.size() == 1 ? std::move(items[0]) : Expr{.op = op, .args = std::move(items)};
}

class FormulaJoiner {
 public:
  FormulaJoiner(const Grammar& grammar, const Derivation& derivation, Expr Production::* part)
      : grammar_(grammar),
        derivation_(derivation),
        part_(part),
        children_(children_in(grammar, derivation)) {}

  std::optional<Expr> run() {
    Expr whole = join(filled({0, &part_of(0)}), 0);
    return too_large_ ? std::nullopt : std::optional(std::move(whole));
  }

 private:
  struct Part {
    std::size_t node;
    const Expr* expr;
  };

  [[nodiscard]] const Expr& part_of(std::size_t node) const {
    return grammar_.productions[derivation_[node]].*part_;
  }

  [[nodiscard]] Part filled(Part part) const {
    while (part.expr->op == Op::hole) {
      part.node = children_[part.node][part.expr->index];
      part.expr = &part_of(part.node);
    }
    return part;
  }

  bool count_term(std::size_t depth) {
    constexpr std::size_t kDeepest = 256;
    constexpr std::size_t kMostTerms = 50'000;
    too_large_ = too_large_ || depth > kDeepest || ++terms_ > kMostTerms;
    return !too_large_;
  }

  Expr join(Part part, std::size_t depth) {
    if (!count_term(depth)) return {};
    if (is_chain(part.expr->op)) return join_chain(part, depth);
    Expr node = head_of(*part.expr);
    for (const Expr& arg : part.expr->args) {
      node.args.push_back(join(filled({part.node, &arg}), depth + 1));
    }
    return node;
  }

  Expr join_chain(Part chain, std::size_t depth) {
    const Op op = chain.expr->op;
    std::vector<Expr> items;
    for (std::vector<Part> pending = {chain}; !pending.empty() && count_term(depth);) {
      const Part next = pending.back();
      pending.pop_back();
      if (next.expr->op == op) {
        for (const Expr& arg : std::views::reverse(next.expr->args)) {
          pending.push_back(filled({next.node, &arg}));
        }
      } else if (Expr item = join(next, depth + 1); !is_neutral(item, op)) {
        items.push_back(std::move(item));
      }
    }
    return chain_of(op, std::move(items));
  }

  const Grammar& grammar_;
  const Derivation& derivation_;
  Expr Production::* part_;
  std::vector<std::vector<std::size_t>> children_;
  std::size_t terms_ = 0;
  bool too_large_ = false;
};

/// An item as its chain prints it, which may be in brackets.
std::string print_item(Op chain, const Expr& item) {
  const Expr pair{.op = chain, .args = {item, literal(boolean_value(true), {})}};
  const std::string text = print_expression(pair);
  return text.substr(0, text.rfind(' ' + std::string(spelling_of(chain)) + ' '));
}

void add_indented(std::vector<std::string>& lines, const std::string& word,
                  const std::vector<std::string>& more) {
  for (const std::string& line : more) {
    lines.push_back(&line == more.data() ? word + line : "    " + line);
  }
}

std::vector<std::string> lay_out_chain(const Expr& chain, std::size_t width) {
  const std::string word = std::string(spelling_of(chain.op)) + ' ';
  std::vector<std::string> lines;
  for (const Expr& item : chain.args) {
    const std::string lead = lines.empty() ? "" : word;
    const std::string text = print_item(chain.op, item);
    if (chain.op == Op::logical_or && item.op == Op::logical_and) {
      add_indented(lines, lead, lay_out_formula(item, width));
    } else if (chain.op == Op::logical_and && !lines.empty() &&
               lines.back().size() + lead.size() + text.size() < width) {
      lines.back().append(" ").append(lead).append(text);
    } else {
      lines.push_back(lead + text);
    }
  }
  return lines;
}

std::vector<std::string> lay_out_lexicon(const Expr& lexicon, std::size_t width) {
  std::vector<std::string> lines;
  for (std::size_t at = 0; at + 1 < lexicon.args.size(); at += 2) {
    if (at > 0) lines.back() += ',';
    add_indented(lines, (at == 0 ? "{" : " ") + print_expression(lexicon.args[at]) + ": ",
                 lay_out_formula(lexicon.args[at + 1], width));
  }
  lines.back() += "}[" + print_expression(lexicon.args.back()) + ']';
  return lines;
}

void add_leaf_conditions(const Expr& rule, std::vector<Expr> met, std::vector<Expr>& all) {
  if (rule.op != Op::conditional) return all.push_back(chain_of(Op::logical_and, std::move(met)));
  const Expr& condition = rule.args[0];
  std::vector<Expr> more = met;
  append(more,
         condition.op == Op::logical_and ? std::span(condition.args) : std::span(&condition, 1));
  add_leaf_conditions(rule.args[1], std::move(more), all);
  add_leaf_conditions(rule.args[2], std::move(met), all);
}

bool compares_by_size(const Expr& expr) {
  return expr.op >= Op::less && expr.op <= Op::greater_equal;
}

bool is_number_literal(const Expr& expr) {
  return expr.op == Op::literal && is_number(expr.value.type);
}

struct PartHash {
  Op op;
  std::uint64_t hash;
};

std::uint64_t combine(std::uint64_t hash, std::uint64_t more) {
  const std::uint64_t product = (std::rotl(hash, 23) + more + 1) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 29U);
}

/// The first child is the last of `children`.
PartHash hash_part(const Expr& expr, std::span<const PartHash> children) {
  if (expr.op == Op::hole) return children[children.size() - 1 - expr.index];
  const auto op = static_cast<std::uint64_t>(expr.op);
  if (is_chain(expr.op)) {
    return {expr.op, total_of(expr.args, [&](const Expr& arg) {
              const PartHash item = hash_part(arg, children);
              return item.op == expr.op ? item.hash : combine(op, item.hash);
            })};
  }
  const std::hash<std::string> hash_text;
  std::uint64_t hash = combine(op, hash_text(expr.name));
  if (expr.op == Op::literal) return {expr.op, combine(hash, hash_text(to_string(expr.value)))};
  for (const Expr& arg : expr.args) {
    const PartHash part = hash_part(arg, children);
    const bool threshold =
        compares_by_size(expr) && expr.args[0].op == Op::column && part.op == Op::literal;
    hash = combine(hash, threshold ? 0 : part.hash);
  }
  return {expr.op, hash};
}

/// The number of a production that is `like` but for that; `like` is a number or a comparison.
std::optional<double> number_if_like(const Expr& shape, const Expr& like) {
  if (is_number_literal(shape) && is_number_literal(like)) return shape.value.number;
  const bool alike = compares_by_size(shape) && shape.op == like.op &&
                     shape.args[0].op == Op::column && shape.args[0].name == like.args[0].name &&
                     shape.args[0].args[0].op == like.args[0].args[0].op &&
                     is_number_literal(shape.args[1]);
  return alike ? std::optional(shape.args[1].value.number) : std::nullopt;
}

}  // namespace

std::optional<Expr> expression_of(const Grammar& grammar, const Derivation& derivation,
                                  Expr Production::* part) {
  return FormulaJoiner(grammar, derivation, part).run();
}

std::vector<std::string> lay_out_formula(const Expr& formula, std::size_t width) {
  std::string whole = print_expression(formula);
  if (whole.size() <= width) return {std::move(whole)};
  if (is_chain(formula.op)) return lay_out_chain(formula, width);
  if (formula.op == Op::lexicon) return lay_out_lexicon(formula, width);
  if (formula.op != Op::conditional) return {std::move(whole)};
  std::vector<std::string> lines;
  const Expr* rest = &formula;
  for (; rest->op == Op::conditional; rest = &rest->args[2]) {
    const std::string text = print_expression(
        {.op = Op::conditional, .args = {rest->args[0], rest->args[1], literal({}, {})}});
    lines.push_back((lines.empty() ? "" : "else ") + text.substr(0, text.rfind(" else ")));
  }
  add_indented(lines, "else ", lay_out_formula(*rest, width));
  return lines;
}

std::vector<Expr> leaf_conditions(const Expr& rule) {
  std::vector<Expr> all;
  add_leaf_conditions(rule, {}, all);
  return all;
}

std::uint64_t hash_without_thresholds(const Grammar& grammar, const Derivation& derivation) {
  std::vector<PartHash> later;
  for (const ProductionId id : std::views::reverse(derivation)) {
    const Production& production = grammar.productions[id];
    const PartHash own = hash_part(production.shape, later);
    later.resize(later.size() - production.children.size());
    later.push_back(own);
  }
  return later.back().hash;
}

std::vector<ThresholdSite> threshold_sites(const Grammar& grammar, const Derivation& derivation) {
  const auto children = children_in(grammar, derivation);
  std::vector<ThresholdSite> sites;
  for (std::size_t at = 0; at < derivation.size(); ++at) {
    const Expr& shape = grammar.productions[derivation[at]].shape;
    if (!compares_by_size(shape) || shape.args[0].op != Op::column) continue;
    const Expr& number = shape.args[1];
    ThresholdSite site{number.op == Op::hole ? children[at][number.index] : at, shape.args[0].name,
                       std::string(spelling_of(shape.op))};
    const Production& own = grammar.productions[derivation[site.node]];
    if (!own.children.empty() || !is_number_literal(site.node == at ? number : own.shape)) continue;
    const Nonterminal& symbol = grammar.nonterminals[own.parent];
    for (ProductionId id = symbol.first; id < symbol.last; ++id) {
      const std::optional<double> value = number_if_like(grammar.productions[id].shape, own.shape);
      if (value && grammar.productions[id].children.empty()) site.choices.emplace_back(*value, id);
    }
    std::ranges::sort(site.choices);
    sites.push_back(std::move(site));
  }
  return sites;
}

}  // namespace gramarye
