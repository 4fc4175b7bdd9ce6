// From a shape to a meaning: definitions are inlined, and what exists only during expansion is
// folded to literals. Arguments are finished before they are put in, and a definition's binders get
// indices of their own, so no variable can be captured. A constant that depends on a bound variable
// waits for a second pass, which unrolls that variable's binder.
#include <utility>

#include <fmt/format.h>

#include "grammar/constants.hpp"
#include "grammar/limits.hpp"
#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

class Inliner {
 public:
  Inliner(Production& production, const FreeVariables& free, Workspace& workspace)
      : production_(production), free_(free), workspace_(workspace), interpreter_(workspace) {}

  void run() {
    production_.meaning = convert(production_.shape, nullptr, 1);
    if (!waiting_) return;
    unrolled_ = binders_to_unroll(production_.meaning, workspace_);
    production_.meaning = unroll_binders(production_.meaning, nullptr, 1);
  }

  std::vector<Expr> repeated;

 private:
  /// A parameter with its argument, or a binder's variable with its index.
  struct Local {
    std::string_view name;
    const Expr* argument = nullptr;
    std::uint32_t mark = 0;
    const Local* outer = nullptr;
    mutable std::uint32_t uses = 0;
  };

  static const Local* find(const std::string& name, const Local* scope) {
    while (scope != nullptr && scope->name != name) scope = scope->outer;
    return scope;
  }

  void check(std::size_t amount, std::size_t limit, std::string_view what) const {
    if (amount <= limit) return;
    throw InputError(
        production_.shape.place,
        fmt::format("with its definitions put in, this has more than {} {}", limit, what),
        "an argument is copied to each use of its parameter; use fewer levels of `def`");
  }

  Expr make(const Expr& model, std::size_t depth) {
    terms_ += workspace_.count_node(model);
    check(terms_, limits::kTermsInProduction, "terms");
    check(depth, limits::kInlinedNesting, "levels of nesting");
    return head_of(model);
  }

  Expr copy(const Expr& expr, std::size_t depth) {
    Expr node = make(expr, depth);
    for (const Expr& arg : expr.args) node.args.push_back(copy(arg, depth + 1));
    return node;
  }

  Expr convert(const Expr& expr, const Local* scope, std::size_t depth) {
    const bool is_word = expr.op == Op::name || expr.op == Op::variable;
    const Local* local = is_word ? find(expr.name, scope) : nullptr;
    if (local != nullptr && local->argument != nullptr) {
      if (++local->uses == 2) repeated.push_back(*local->argument);
      return copy(*local->argument, depth);
    }
    Expr node = make(expr, depth);
    if (local != nullptr) node.index = local->mark;
    if (is_binder(expr.op)) node.index = mentions(expr.args[1], Op::hole) ? 0 : ++marks_;
    const Local bound{expr.name, nullptr, node.index, scope};
    for (const Expr& arg : expr.args) {
      const bool in_body = is_binder(expr.op) && !node.args.empty();
      node.args.push_back(convert(arg, in_body ? &bound : scope, depth + 1));
    }
    finish(node, depth);
    return node;
  }

  void finish(Expr& node, std::size_t depth) {
    if (node.op == Op::subscript) {
      const bool picks_column = is_a(node.args[1].type, Kind::text);
      if (picks_column || !must_wait(node)) subscript(node);
      return;
    }
    if (node.op == Op::input) return read_input(node, depth);
    if (node.op == Op::column) return column(node);
    if (node.op == Op::call) return call(node, depth);
    const bool negative_literal =
        node.op == Op::negate && node.args[0].op == Op::literal && is_number(node.args[0].type);
    if (node.op == Op::name || negative_literal) fold(node);
  }

  bool must_wait(const Expr& constant) {
    const bool waits = mentions(constant, Op::variable);
    waiting_ = waiting_ || waits;
    return waits;
  }

  Expr unroll_binders(const Expr& expr, const Binding* scope, std::size_t depth) {
    if (const Value* value = expr.op == Op::variable ? look_up(expr, scope) : nullptr) {
      return make(embed(*value, expr.place, workspace_), depth);
    }
    if (unrolled_.contains(&expr)) return unroll(expr, scope, depth);
    Expr node = make(expr, depth);
    const Binding hidden{expr.name, expr.index, nullptr, scope};
    for (const Expr& arg : expr.args) {
      const bool in_body = is_binder(expr.op) && !node.args.empty();
      node.args.push_back(unroll_binders(arg, in_body ? &hidden : scope, depth + 1));
    }
    if (node.op == Op::subscript) subscript(node);
    if (is_list_maker(node, workspace_)) fold(node);
    return node;
  }

  Expr unroll(const Expr& binder, const Binding* scope, std::size_t depth) {
    refuse_use_below(binder, binder.args[1]);
    Value storage;
    const Value& list = interpreter_.list(binder.args[0], scope, storage);
    std::vector<Expr> bodies;
    for (const Value& item : list.items) {
      const Binding inner{binder.name, binder.index, &item, scope};
      bodies.push_back(unroll_binders(binder.args[1], &inner, depth + 1));
    }
    return join_unrolled(binder, embed(list, binder.args[0].place, workspace_), std::move(bodies));
  }

  /// Unrolling removes the variable, so no nonterminal below may use it.
  void refuse_use_below(const Expr& binder, const Expr& part) const {
    if (binder.index != 0) return;
    if (part.op == Op::hole && free_[production_.children[part.index]].contains(binder.name)) {
      throw InputError(part.place,
                       fmt::format("`{}` is used as a constant here, so `{}` cannot use it too",
                                   binder.name, part.name),
                       "write out the part that uses it within this alternative");
    }
    const bool hides = is_binder(part.op) && part.index == 0 && part.name == binder.name;
    for (const Expr& arg : std::span(part.args).first(hides ? 1 : part.args.size())) {
      refuse_use_below(binder, arg);
    }
  }

  void fold(Expr& node) {
    node = embed(interpreter_.evaluate(node, nullptr), node.place, workspace_);
  }

  void column(Expr& node) {
    node.index = workspace_.column(node.name, node.place);
    production_.features.push_back(node.index);
  }

  void subscript(Expr& node) {
    const bool random = workspace_.is_random(node);
    if (node.args[0].op == Op::self || (is_constant(node.args[1]) && !random)) {
      Value index = interpreter_.evaluate(node.args[1], nullptr);
      if (node.args.size() == 2 && is_a(index.type, Kind::text)) {
        node.op = Op::column;
        node.name = std::move(index.text);
        node.args.pop_back();
        return column(node);
      }
    }
    if (node.args[0].op == Op::self) {
      throw InputError(node.place, "a column is chosen by one name, in text",
                       "write `x.name`, `x[\"name\"]`, or `x[features[0]]` for the first");
    }
    if (node.args.size() > 2 || (is_constant(node) && !random)) fold(node);
  }

  void read_input(Expr& node, std::size_t depth) {
    const bool nested = std::exchange(in_input_, true);
    node.args.push_back(
        convert(workspace_.statements.definitions.at(node.name).body, nullptr, depth + 1));
    in_input_ = nested;
    if (workspace_.is_random(node)) {
      throw InputError(node.place, fmt::format("the input `{}` makes a random choice", node.name),
                       "make the choice in the rule, and pass it on with `recurse`");
    }
    // One input that is defined by another starts from that one's first value.
    if (nested) node = Expr(std::move(node.args[0]));
  }

  void self_call(Expr& node, std::size_t depth) {
    const std::vector<std::string>& inputs = workspace_.statements.inputs;
    if (in_input_) throw InputError(node.place, "an `input` cannot call the rule");
    if (inputs.empty()) {
      throw InputError(
          node.place, fmt::format("`{}` runs the rule on other inputs, but it has none", node.name),
          "declare one, as in `input n = x.size;`, and write `recurse(n - 1)`");
    }
    if (node.args.size() != inputs.size()) {
      throw InputError(node.place,
                       fmt::format("`{}` takes a value for each input, but has {} for {} here",
                                   node.name, node.args.size(), inputs.size()),
                       fmt::format("give new values of `{}`", fmt::join(inputs, "`, `")));
    }
    node.op = Op::recurse;
    node.index = node.name == kSelfCalls[0] ? 0 : 1;
    const std::size_t mentioned = production_.features.size();
    for (std::uint32_t i = 0; i < inputs.size(); ++i) {
      const Expr input{.op = Op::input, .index = i, .name = inputs[i], .place = node.place};
      node.args.push_back(convert(input, nullptr, depth + 1));
    }
    production_.features.resize(mentioned);
  }

  void call(Expr& node, std::size_t depth) {
    const auto& definitions = workspace_.statements.definitions;
    if (const auto found = definitions.find(node.name); found != definitions.end()) {
      std::vector<Local> frame(node.args.size());
      const Local* scope = nullptr;
      for (std::size_t i = 0; i < frame.size(); ++i) {
        frame[i] = {found->second.parameters[i].text, &node.args[i], 0, scope};
        scope = &frame[i];
      }
      Expr body = convert(found->second.body, scope, depth + 1);
      body.place = node.place;
      node = std::move(body);
    } else if (const auto op = reduction_of(node)) {
      node.op = *op;
    } else if (workspace_.is_self_call(node.name)) {
      self_call(node, depth);
    } else if (is_list_maker(node, workspace_) && !must_wait(node)) {
      fold(node);
    }
  }

  Production& production_;
  const FreeVariables& free_;
  Workspace& workspace_;
  Interpreter interpreter_;
  std::size_t terms_ = 0;
  std::uint32_t marks_ = 0;
  bool waiting_ = false;
  bool in_input_ = false;
  std::set<const Expr*> unrolled_;
};

}  // namespace

std::vector<Expr> inline_definitions(Production& production, const FreeVariables& free,
                                     Workspace& workspace) {
  Inliner inliner(production, free, workspace);
  inliner.run();
  return std::move(inliner.repeated);
}

}  // namespace gramarye::gram
