// Runs the loops of every alternative. A member of a family, such as `F["f1"]`, is added to the
// grammar when first mentioned and expanded later, without recursion, so a family may refer to
// itself to any depth.
#include <cmath>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "grammar/constants.hpp"
#include "grammar/limits.hpp"
#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

bool is_finite(const Value& value) {
  return std::isfinite(value.number) && std::ranges::all_of(value.items, is_finite);
}

void check_spelling(const Value& value, const Place& place) {
  if (value.type.kind == Kind::opaque || value.type.kind == Kind::object) {
    throw InputError(place,
                     fmt::format("{} cannot be written in a formula", with_article(value.type)),
                     "loop over numbers or text, and call the function that makes the value");
  }
  if (!is_finite(value)) throw InputError(place, "this value is undefined or infinite");
}

/// Lists, a plugin's values and long texts make no variants: each production would hold a copy.
std::string variant_of(const Value& value) {
  constexpr std::size_t kLongest = 64;
  const bool plain = is_number(value.type) || is_a(value.type, Kind::text);
  return plain && value.text.size() <= kLongest && is_finite(value) ? to_string(value) : "";
}

class Instantiator {
 public:
  explicit Instantiator(Workspace& workspace)
      : workspace_(workspace), statements_(workspace.statements), interpreter_(workspace) {}

  Grammar run() {
    const Name& start = statements_.rules.front().name;
    request(start.text, {}, start.place);
    for (current_ = 0; current_ < members_.size(); ++current_) fill();
    return std::move(grammar_);
  }

 private:
  struct Member {
    const std::vector<std::size_t>* rules;
    std::vector<Value> indices;
  };

  NonterminalId request(const std::string& family, std::vector<Value> indices, const Place& place) {
    Value all{.type = {.depth = 1}, .items = std::move(indices)};
    const std::string name = all.items.empty() ? family : family + to_string(all);
    const auto [entry, is_new] = ids_.try_emplace(name, members_.size());
    if (!is_new) return entry->second;
    if (members_.size() == limits::kNonterminals) {
      throw InputError(
          place, fmt::format("the grammar has more than {} nonterminals", limits::kNonterminals),
          fmt::format("does `{}` go on for ever? Stop a family with a condition such as `if d > 0`",
                      family));
    }
    const std::vector<std::size_t>& rules = statements_.rules_of.at(family);
    members_.push_back({&rules, std::move(all.items)});
    grammar_.nonterminals.push_back(
        {.name = name, .place = statements_.rules[rules[0]].name.place});
    return entry->second;
  }

  void fill() {
    const Member member = std::move(members_[current_]);
    grammar_.nonterminals[current_].first = static_cast<ProductionId>(grammar_.productions.size());
    total_weight_ = 0;
    for (const std::size_t position : *member.rules) {
      const RuleStatement& rule = statements_.rules[position];
      std::vector<Binding> frame(member.indices.size());
      const Binding* scope = nullptr;
      for (std::size_t i = 0; i < frame.size(); ++i) {
        frame[i] = {rule.indices[i].text, 0, &member.indices[i], scope};
        scope = &frame[i];
      }
      for (const Alternative& alternative : rule.alternatives) run_loops(alternative, 0, scope);
    }
    grammar_.nonterminals[current_].last = static_cast<ProductionId>(grammar_.productions.size());
  }

  /// How many loops must be entered before a part of the condition can be tested.
  static std::size_t loops_needed(const Expr& expr, const std::vector<Loop>& loops) {
    std::size_t needed = 0;
    for (std::size_t i = 0; expr.op == Op::name && i < loops.size(); ++i) {
      if (loops[i].variable.text == expr.name) needed = i + 1;
    }
    for (const Expr& arg : expr.args) needed = std::max(needed, loops_needed(arg, loops));
    return needed;
  }

  /// The parts of a condition joined by `and`, sorted by the loop after which each is tested. That
  /// is as early as keeps their order, so `thresholds(f) if f in numeric` never asks for the
  /// thresholds of text.
  using Tests = std::vector<std::vector<const Expr*>>;
  const Tests& tests_of(const Alternative& alternative) {
    const auto [entry, is_new] = tests_.try_emplace(&alternative, alternative.loops.size() + 1);
    if (!is_new || !alternative.condition) return entry->second;
    const Expr& whole = *alternative.condition;
    std::size_t level = 0;
    for (const Expr& part :
         whole.op == Op::logical_and ? std::span(whole.args) : std::span(&whole, 1)) {
      level = std::max(level, loops_needed(part, alternative.loops));
      entry->second[level].push_back(&part);
    }
    return entry->second;
  }

  void run_loops(const Alternative& alternative, std::size_t level, const Binding* scope) {
    workspace_.spend(1, alternative.body.place);
    for (const Expr* test : tests_of(alternative)[level]) {
      if (!interpreter_.truth(*test, scope)) return;
    }
    if (level == alternative.loops.size()) return produce(alternative, scope);
    const Loop& loop = alternative.loops[level];
    Value storage;
    for (const Value& item : interpreter_.list(loop.list, scope, storage).items) {
      if (level == 0) variant_ = variant_of(item);
      const Binding inner{loop.variable.text, 0, &item, scope};
      run_loops(alternative, level + 1, &inner);
    }
  }

  double weigh(const Expr& expr, const Binding* scope) {
    const double weight = interpreter_.number(expr, scope);
    total_weight_ += weight;
    if (weight >= 0 && std::isfinite(total_weight_)) return weight;
    throw InputError(
        expr.place,
        fmt::format("the weight {} is {}", weight, weight < 0 ? "negative" : "too large"),
        "a weight is a positive number, or 0 to leave the production out");
  }

  void produce(const Alternative& alternative, const Binding* scope) {
    Production production{.parent = current_, .alternative = alternative.number};
    if (!alternative.loops.empty()) production.variant = variant_;
    if (alternative.weight) production.weight = weigh(*alternative.weight, scope);
    if (production.weight == 0) return;
    limits::check(grammar_.productions.size() + 1, limits::kProductions, alternative.body.place,
                  "the grammar has more than {} productions", limits::kFewerLoops);
    production.shape = shape(alternative.body, scope, production.children);
    grammar_.productions.push_back(std::move(production));
  }

  Expr hole(const Expr& use, const Binding* scope, std::vector<NonterminalId>& children) {
    std::vector<Value> indices;
    for (const Expr& index : use.args) {
      indices.push_back(interpreter_.evaluate(index, scope));
      check_spelling(indices.back(), index.place);
    }
    children.push_back(request(use.name, std::move(indices), use.place));
    return {.op = Op::hole,
            .index = static_cast<std::uint32_t>(children.size() - 1),
            .name = grammar_.nonterminals[children.back()].name,
            .place = use.place};
  }

  /// The column that `object[name]` reads, or nothing if the subscript picks from a list or
  /// must wait for a binder to be unrolled.
  std::optional<std::string> column_name(const Expr& expr, const Binding* scope) {
    if (expr.op != Op::subscript || expr.args.size() != 2) return std::nullopt;
    const Expr& given = expr.args[1];
    if (mentions(given, Op::variable) || varies(given) || workspace_.is_random(given)) {
      return std::nullopt;
    }
    Value index = interpreter_.evaluate(given, scope);
    return is_a(index.type, Kind::text) ? std::optional(std::move(index.text)) : std::nullopt;
  }

  /// With its `for` written out, and a literal for each name.
  Expr lexicon(const Expr& written, const Binding* scope, std::vector<NonterminalId>& children) {
    Expr node{.op = Op::lexicon, .place = written.place};
    const auto add_entry = [&](std::size_t at, const Binding* inner) {
      const Expr& name = written.args[at];
      node.args.push_back(embed(interpreter_.evaluate(name, inner), name.place, workspace_));
      node.args.push_back(shape(written.args[at + 1], inner, children));
    };
    if (written.name.empty()) {
      for (std::size_t at = 0; at + 1 < written.args.size(); at += 2) add_entry(at, scope);
    } else {
      Value storage;
      for (const Value& item : interpreter_.list(written.args[2], scope, storage).items) {
        const Binding inner{written.name, 0, &item, scope};
        add_entry(0, &inner);
      }
    }
    node.args.push_back(shape(written.args.back(), scope, children));
    return node;
  }

  Expr shape(const Expr& expr, const Binding* scope, std::vector<NonterminalId>& children) {
    if (expr.op == Op::lexicon) return lexicon(expr, scope, children);
    if (const Value* value = expr.op == Op::name ? look_up(expr, scope) : nullptr) {
      return embed(*value, expr.place, workspace_);
    }
    Expr node = expr.op == Op::hole ? hole(expr, scope, children) : head_of(expr);
    std::span<const Expr> args = expr.op == Op::hole ? std::span<const Expr>() : expr.args;
    if (auto name = column_name(expr, scope)) {
      node.op = Op::column;
      node.name = std::move(*name);
      args = args.first(1);
    }
    if (node.op == Op::column) node.index = workspace_.column(node.name, node.place);
    workspace_.count_node(node);
    // A binder hides a `for` variable of its name from the constants in its body.
    const Binding hidden{expr.name, 0, nullptr, scope};
    for (const Expr& arg : args) {
      const bool in_body = is_binder(expr.op) && &arg == &args.back();
      node.args.push_back(shape(arg, in_body ? &hidden : scope, children));
    }
    return node;
  }

  Workspace& workspace_;
  const Statements& statements_;
  Interpreter interpreter_;
  Grammar grammar_;
  std::vector<Member> members_;
  std::unordered_map<std::string, NonterminalId> ids_;
  std::unordered_map<const Alternative*, Tests> tests_;
  NonterminalId current_ = 0;
  double total_weight_ = 0;
  std::string variant_;
};

}  // namespace

Expr embed(const Value& value, const Place& place, Workspace& workspace) {
  check_spelling(value, place);
  Expr node = literal(is_number(value.type) ? number_value(value.number) : value, place);
  workspace.count_node(node);
  return node;
}

Grammar instantiate(Workspace& workspace) { return Instantiator(workspace).run(); }

}  // namespace gramarye::gram
