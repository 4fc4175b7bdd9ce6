// Guesses the types of columns from their use. Columns, nonterminals, parameters and variables that
// must have like types are merged into one class, and the first use that implies a type gives the
// class its type. A list is treated as its items. A wrong guess costs only a type error in a check
// without data.
#include <map>

#include "grammar/constants.hpp"

namespace gramarye {
namespace {

using namespace gram;

class TypeGuesser {
 public:
  TypeGuesser(const Statements& statements, std::span<const FunctionInfo> functions)
      : statements_(statements), functions_(functions) {}

  Needs run() {
    for (const auto& [name, definition] : statements_.definitions) {
      scope_ = name;
      unify(named(name), visit(definition.body));
    }
    for (const RuleStatement& rule : statements_.rules) {
      for (const Alternative& alternative : rule.alternatives) visit(rule, alternative);
    }
    for (const Kind preferred : {Kind::real, Kind::integer, Kind::text}) {
      for (const auto& [slot, kind] : preferences_) {
        if (kind == preferred) unify(slot, fresh(kind));
      }
    }
    for (Needs::Column& column : needs_.columns) {
      const Kind kind = kinds_[root(named('.' + column.name))].value_or(Kind::integer);
      column.type.kind = kind <= Kind::text ? kind : Kind::integer;
      if (read_cells_.contains(column.name)) column = {column.name, read_cells_[column.name], true};
    }
    for (const auto& [call, args] : unknown_calls_) {
      const auto is_object = [&](Slot slot) { return kinds_[root(slot)] == Kind::object; };
      if (args.size() == 2 && std::ranges::all_of(args, is_object)) {
        needs_.relations.push_back({call->name, call->place});
      }
    }
    return std::move(needs_);
  }

 private:
  using Slot = std::size_t;

  Slot fresh(std::optional<Kind> kind = std::nullopt) {
    parents_.push_back(parents_.size());
    kinds_.push_back(kind);
    return parents_.back();
  }

  Slot named(const std::string& key) {
    const auto [entry, is_new] = slots_.try_emplace(key);
    if (is_new) entry->second = fresh();
    return entry->second;
  }

  Slot local(const std::string& name) { return named(scope_ + ':' + name); }

  Slot column(const std::string& name) {
    if (!slots_.contains('.' + name)) needs_.columns.push_back({name});
    return named('.' + name);
  }

  Slot root(Slot slot) {
    while (parents_[slot] != slot) slot = parents_[slot] = parents_[parents_[slot]];
    return slot;
  }

  /// Two classes that both have a type are not merged, so an integer does not become real because
  /// it is used beside one.
  Slot unify(Slot a, Slot b) {
    a = root(a);
    b = root(b);
    if (!kinds_[a]) return parents_[a] = b;
    if (!kinds_[b]) parents_[b] = a;
    return a;
  }

  /// Records a type to fall back on if nothing else gives the class one.
  Slot prefer(Slot slot, Kind kind) {
    preferences_.emplace_back(slot, kind);
    return slot;
  }

  void visit(const RuleStatement& rule, const Alternative& alternative) {
    scope_ = std::to_string(++alternatives_);
    for (std::size_t i = 0; i < rule.indices.size(); ++i) {
      unify(local(rule.indices[i].text), named(rule.name.text + '#' + std::to_string(i)));
    }
    for (const Loop& loop : alternative.loops) {
      unify(local(loop.variable.text), visit(loop.list));
      if (!selects(alternative.body, loop.variable.text)) continue;
      for (const std::string& name : texts_in(loop.list)) column(name);
    }
    if (alternative.condition) visit(*alternative.condition);
    if (alternative.weight) visit(*alternative.weight);
    unify(named(rule.name.text), visit(alternative.body));
  }

  static std::vector<std::string> texts_in(const Expr& list) {
    std::vector<std::string> texts;
    for (const Expr& item : list.args) {
      if (list.op == Op::list && is_a(item.type, Kind::text)) texts.push_back(item.value.text);
    }
    return texts;
  }

  /// Whether a variable picks a column, as in `x[f]`.
  static bool selects(const Expr& expr, const std::string& variable) {
    return (expr.op == Op::subscript && expr.args[1].op == Op::name &&
            expr.args[1].name == variable) ||
           std::ranges::any_of(expr.args, [&](const Expr& arg) { return selects(arg, variable); });
  }

  Slot visit_word(const Expr& word) {
    needs_.categorical =
        needs_.categorical || word.name == "features" || word.name == "categorical";
    needs_.numeric = needs_.numeric || word.name == "features" || word.name == "numeric" ||
                     word.name == "ordered";
    needs_.alphabet = needs_.alphabet || word.name == kAlphabet;
    needs_.lists_relations = needs_.lists_relations || word.name == "relations";
    return local(word.name);
  }

  Slot visit_call(const Expr& call, const std::vector<Slot>& args) {
    if (const auto found = statements_.definitions.find(call.name);
        found != statements_.definitions.end()) {
      for (std::size_t i = 0; i < args.size(); ++i) {
        unify(args[i], named(call.name + ':' + found->second.parameters[i].text));
      }
      return named(call.name);
    }
    if (is_column_list(call) && is_a(call.args[0].type, Kind::text)) {
      return prefer(column(call.args[0].value.text),
                    call.name == "values" ? Kind::text : Kind::real);
    }
    if (const auto op = reduction_of(call)) {
      return op == Op::list_size ? fresh(Kind::integer) : prefer(args[0], Kind::integer);
    }
    const auto function = std::ranges::find_if(functions_, [&](const FunctionInfo& info) {
      return info.name == call.name && info.parameters.size() == args.size();
    });
    if (function != functions_.end()) {
      append_new(needs_.functions, std::array<std::size_t, 1>{
                                       static_cast<std::size_t>(function - functions_.begin())});
    }
    // A relation may have the name of a list function, whose items may be of any type.
    if (function == functions_.end() || function->yields_name) {
      if (!contains(kBuiltInCalls, call.name)) unknown_calls_.emplace_back(&call, args);
      for (std::size_t i = 0; function != functions_.end() && i < args.size(); ++i) {
        const Type& wanted = function->parameters[i];
        const bool is_column = call.args[i].op == Op::column;
        if (is_column && (wanted.depth > 0 || wanted.kind == Kind::text))
          prefer(args[i], Kind::text);
      }
      if (function != functions_.end() && function->reads_cells && call.args[0].op == Op::column) {
        read_cells_[call.args[0].name] = function->result;
      }
      return fresh();
    }
    if (call.name == "related" && is_a(call.args[0].type, Kind::text)) {
      needs_.relations.push_back({call.args[0].value.text, call.place});
    }
    for (std::size_t i = 0; i < args.size(); ++i)
      unify(args[i], fresh(function->parameters[i].kind));
    return fresh(function->result.kind);
  }

  Slot visit_operator(Op op, const std::vector<Slot>& args) {
    if (op == Op::conditional) {
      unify(args[0], fresh(Kind::boolean));
      return unify(args[1], args[2]);
    }
    Slot all = is_connective(op) ? fresh(Kind::boolean) : fresh();
    for (const Slot arg : args) all = unify(all, arg);
    if ((op >= Op::less && op <= Op::greater_equal) || (op >= Op::range && op <= Op::modulo)) {
      prefer(all, Kind::integer);
    }
    return op >= Op::equal && op <= Op::member ? fresh(Kind::boolean) : all;
  }

  Slot visit_binder(const Expr& binder, Slot list, Slot body) {
    unify(named(':' + binder.name), list);
    if (binder.op >= Op::sum && binder.op <= Op::maximum) return prefer(body, Kind::integer);
    if (binder.op == Op::fold) return unify(list, body);
    if (binder.op == Op::map || binder.op == Op::fold_step) return body;
    unify(body, fresh(Kind::boolean));
    if (binder.op == Op::filter) return list;
    return fresh(binder.op == Op::count ? Kind::integer : Kind::boolean);
  }

  Slot visit(const Expr& expr) {
    const auto args = transformed(expr.args, [this](const Expr& arg) { return visit(arg); });
    if (is_binder(expr.op)) return visit_binder(expr, args[0], args[1]);
    needs_.scenes = needs_.scenes || expr.op == Op::context;
    switch (expr.op) {
      case Op::literal:
        return fresh(expr.type.kind);
      case Op::self:
      case Op::context:
      case Op::objects:
        return fresh(Kind::object);
      case Op::leaf:
        return fresh(Kind::leaf);
      case Op::name:
        return visit_word(expr);
      case Op::variable:
        return named(':' + expr.name);
      case Op::column:
        return column(expr.name);
      case Op::subscript:
        if (is_a(expr.args[1].type, Kind::text)) return column(expr.args[1].value.text);
        if (expr.args[0].op == Op::column) prefer(args[0], Kind::text);
        return kinds_[root(args[0])] == Kind::object ? fresh() : args[0];
      case Op::input:
        return named(expr.name);
      case Op::hole:
        for (std::size_t i = 0; i < args.size(); ++i)
          unify(args[i], named(expr.name + '#' + std::to_string(i)));
        return named(expr.name);
      case Op::lexicon:
        return args[1];
      case Op::call:
        return visit_call(expr, args);
      default:
        return visit_operator(expr.op, args);
    }
  }

  const Statements& statements_;
  std::span<const FunctionInfo> functions_;
  Needs needs_;
  std::string scope_;
  std::size_t alternatives_ = 0;
  std::map<std::string, Slot> slots_;
  /// The columns whose cells a function reads, with what it makes of them.
  std::map<std::string, Type> read_cells_;
  std::vector<Slot> parents_;
  std::vector<std::optional<Kind>> kinds_;
  std::vector<std::pair<Slot, Kind>> preferences_;
  std::vector<std::pair<const Expr*, std::vector<Slot>>> unknown_calls_;
};

}  // namespace

Needs guess_needs(const Document& document, std::span<const FunctionInfo> functions) {
  return TypeGuesser(*document.statements, functions).run();
}

}  // namespace gramarye
