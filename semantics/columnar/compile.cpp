// From typed expressions to instructions. Each value is computed in the frame of just what it
// depends on, and is lifted only where it meets a value that depends on more.
#include <algorithm>

#include "grammar/vectors.hpp"
#include "semantics/columnar/ranges.hpp"
#include "semantics/columnar/work_forecast.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

bool is_set(const Type& type) { return type.kind == Kind::object && type.depth > 0; }
bool is_truth(const Type& type) { return type.kind == Kind::boolean && type.depth == 0; }

Frame without(Frame frame, std::uint32_t axis) {
  std::erase(frame.axes, axis);
  return frame;
}

/// Spreads a property from nonterminals to their `users`, and on to theirs.
void spread(std::vector<bool>& has, const std::vector<std::vector<NonterminalId>>& users) {
  std::vector<NonterminalId> pending;
  for (NonterminalId id = 0; id < has.size(); ++id) {
    if (has[id]) pending.push_back(id);
  }
  while (!pending.empty()) {
    const NonterminalId id = pending.back();
    pending.pop_back();
    for (const NonterminalId user : users[id]) {
      if (!has[user]) pending.push_back(user);
      has[user] = true;
    }
  }
}

/// The nonterminals whose values may depend on x. In a grammar of Booleans alone that is taken to
/// be all of them, which the Boolean fast path relies on.
std::vector<bool> wide_nonterminals(const Grammar& grammar) {
  const bool boolean = std::ranges::all_of(grammar.nonterminals, is_truth, &Nonterminal::type);
  std::vector<bool> wide(grammar.nonterminals.size(), boolean);
  std::vector<std::vector<NonterminalId>> users(wide.size());
  for (const Production& production : grammar.productions) {
    for (const NonterminalId child : production.children) users[child].push_back(production.parent);
    const Nonterminal& parent = grammar.nonterminals[production.parent];
    for_each_term(production.meaning, [&](const Expr& part) {
      if (part.type.kind == Kind::object || parent.type.kind == Kind::object ||
          !parent.free_variables.empty() || is_binder(part.op)) {
        wide[production.parent] = true;
      }
    });
  }
  spread(wide, users);
  return wide;
}

/// The Boolean nonterminals that may stand for a missing cell, which bits could not tell from an
/// undefined value.
std::vector<bool> gappy_nonterminals(const Grammar& grammar, const Objects& objects) {
  std::vector<bool> gappy(grammar.nonterminals.size());
  std::vector<std::vector<NonterminalId>> users(gappy.size());
  for (const Production& production : grammar.productions) {
    const Expr& meaning = production.meaning;
    if (meaning.op == Op::hole) {
      users[production.children[meaning.index]].push_back(production.parent);
    } else if (meaning.op == Op::column && is_truth(meaning.type)) {
      const std::vector<std::uint32_t>& codes = objects.features[meaning.index].codes;
      if (contains(codes, kMissing)) gappy[production.parent] = true;
    }
  }
  spread(gappy, users);
  return gappy;
}

class Compiler {
 public:
  Compiler(const Grammar& grammar, const Registry& registry, Program& program,
           std::span<const std::uint32_t> rows)
      : grammar_(grammar),
        registry_(registry),
        program_(program),
        out_(program, grammar.variables.size() + 1),
        ranges_(grammar, program, rows, out_, [this](const Expr& list) { return cells(list); }) {}

  void run() {
    const std::vector<bool> wide = wide_nonterminals(grammar_);
    const std::vector<bool> gappy = gappy_nonterminals(grammar_, *program_.objects);
    for (NonterminalId id = 0; id < wide.size(); ++id) lay_out(id, wide[id], gappy[id]);
    WorkForecast forecast(grammar_);
    for (const Production& production : grammar_.productions) {
      const NonterminalId parent = production.parent;
      children_ = production.children;
      out_.place = production.shape.place.source ? production.shape.place
                                                 : grammar_.nonterminals[parent].place;
      const Layout& layout = program_.layouts[parent];
      const Term result = is_set(layout.type) ? set(production.meaning) : term(production.meaning);
      program_.routines.push_back(
          out_.finish(result, frames_[parent], layout.shape.bits, children_.size()));
      forecast.check(production, out_.constant_work, out_.place);
    }
    const Type& start = grammar_.nonterminals[kStart].type;
    if (!is_set(start)) program_.finish = out_.finish(child(0, kStart), {true}, is_truth(start), 1);
  }

 private:
  void lay_out(NonterminalId id, bool wide, bool gappy) {
    const Nonterminal& nonterminal = grammar_.nonterminals[id];
    out_.place = nonterminal.place;
    Frame frame = join({wide}, {false, nonterminal.free_variables});
    if (is_set(nonterminal.type)) frame = join(frame, {true, {ranges_.set_axis()}});
    for (const std::uint32_t axis : frame.axes) ranges_.prepare(axis);
    const bool as_bits = is_set(nonterminal.type) || (is_truth(nonterminal.type) && !gappy);
    Layout layout{out_.shape_of(frame, as_bits), nonterminal.type};
    if (!nonterminal.free_variables.empty()) {
      Term valid = out_.truth(true);
      for (const std::uint32_t axis : nonterminal.free_variables) {
        valid = logic(Op::logical_and, valid, equal(ranges_.items(axis), ranges_.items(axis)));
      }
      layout.valid = out_.keep(out_.lift(valid, frame));
    }
    frames_.push_back(std::move(frame));
    program_.layouts.push_back(std::move(layout));
  }

  Term child(std::size_t index, NonterminalId id) {
    return {frames_[id], program_.layouts[id].shape.bits, {Operand::From::child, false, index}};
  }

  Term bits(const Expr& expr) { return out_.as_bits(term(expr)); }
  Term cells(const Expr& expr) { return out_.as_cells(term(expr)); }
  std::vector<Term> all_cells(std::span<const Expr> exprs) {
    return transformed(exprs, [&](const Expr& expr) { return cells(expr); });
  }
  Term logic(Op op, const Term& a, const Term& b) {
    return out_.map({Code::logic, op}, true, {a, b});
  }
  Term equal(const Term& a, const Term& b) {
    return out_.map({Code::compare, Op::equal}, true, {a, b});
  }
  Term choose(const Term& condition, const Term& yes, const Term& no) {
    return out_.map({Code::choose}, yes.bits, {condition, yes, no});
  }

  Term term(const Expr& expr) {
    const std::vector<Expr>& args = expr.args;
    const Instruction arithmetic{Code::arithmetic, expr.op, limit_of(expr.type)};
    if (is_set(expr.type)) return set(expr);
    if (is_binder(expr.op)) return binder(expr);
    if (expr.op >= Op::equal && expr.op <= Op::greater_equal) return comparison(expr);
    switch (expr.op) {
      case Op::literal: {
        const Term cell = out_.cell(program_.strings.cell_of(expr.value));
        return is_truth(expr.type) ? out_.as_bits(cell) : cell;
      }
      case Op::hole:
        return child(expr.index, children_[expr.index]);
      case Op::self:
        return ranges_.self();
      case Op::variable:
        return ranges_.items(expr.index);
      case Op::column:
        read_levels(expr.index);
        return out_.map({.code = Code::column, .index = expr.index}, false, all_cells(args));
      case Op::call:
        return call(expr);
      case Op::list:
        return out_.map({Code::make_list}, false, all_cells(args));
      case Op::range:
        return out_.map({Code::make_range}, false, all_cells(args));
      case Op::member:
        return member(args[0], args[1]);
      case Op::logical_not:
        return out_.map({Code::logic, expr.op}, true, {bits(args[0])});
      case Op::logical_and:
      case Op::logical_or:
      case Op::logical_xor:
      case Op::implies:
      case Op::iff: {
        Term result = bits(args[0]);
        for (const Expr& next : std::span(args).subspan(1)) {
          result = logic(expr.op, result, bits(next));
        }
        return result;
      }
      case Op::negate:
        return out_.map({Code::arithmetic, Op::subtract, arithmetic.limit}, false,
                        {out_.cell(0), cells(args[0])});
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide:
      case Op::modulo:
        return out_.map(arithmetic, false, all_cells(args));
      case Op::conditional:
        return is_truth(expr.type) ? choose(bits(args[0]), bits(args[1]), bits(args[2]))
                                   : choose(bits(args[0]), cells(args[1]), cells(args[2]));
      case Op::list_size:
        if (is_set(args[0].type)) return size(set(args[0]));
        [[fallthrough]];
      case Op::list_sum:
      case Op::list_minimum:
      case Op::list_maximum:
        return out_.map({Code::reduce, expr.op, arithmetic.limit}, false, all_cells(args));
      default:
        throw std::logic_error("a production's meaning has a name that was never resolved");
    }
  }

  void read_levels(std::uint32_t index) {
    const Feature& feature = program_.objects->features[index];
    std::vector<double>& levels = program_.levels[index];
    if (!levels.empty()) return;
    if (feature.type.kind == Kind::text) {
      for (const std::string& text : feature.texts) levels.push_back(program_.strings.intern(text));
    } else {
      for (const double number : feature.numbers) levels.push_back(number + 0.0);
    }
  }

  Term call(const Expr& expr) {
    std::vector<Term> arguments = all_cells(expr.args);
    if (expr.index < registry_.primitives().size()) {
      const Primitive* primitive = &registry_.primitives()[expr.index];
      return out_.map({.code = Code::call,
                       .limit = limit_of(expr.type),
                       .index = expr.index,
                       .primitive = primitive},
                      false, std::move(arguments));
    }
    // Relations go by name, since a table of rows to predict may list them in another order.
    if (arguments.size() == 2) {
      arguments.insert(arguments.begin(), out_.cell(program_.strings.intern(expr.name)));
    }
    return out_.map({Code::related}, true, std::move(arguments));
  }

  Term comparison(const Expr& expr) {
    const bool equality = expr.op == Op::equal || expr.op == Op::not_equal;
    const Term a = term(expr.args[0]);
    const Term b = term(expr.args[1]);
    if (equality && a.bits && b.bits) {
      return logic(expr.op == Op::equal ? Op::iff : Op::logical_xor, a, b);
    }
    return out_.map({Code::compare, expr.op}, true, {out_.as_cells(a), out_.as_cells(b)});
  }

  Term member(const Expr& item, const Expr& list) {
    const Term value = cells(item);
    if (item.type.kind == Kind::object) {
      const std::uint32_t axis = ranges_.set_axis();
      const Term same = equal(ranges_.items(axis), value);
      return where_defined(item, value, fold({Code::fold, Op::exists}, set(list), axis, same));
    }
    if (list.op != Op::range) return out_.map({Code::in_list}, true, {value, cells(list)});
    return out_.map({Code::in_range}, true, {value, cells(list.args[0]), cells(list.args[1])});
  }

  /// `result`, made undefined wherever an object is.
  Term where_defined(const Expr& object, const Term& value, const Term& result) {
    if (object.op == Op::self || object.op == Op::variable) return result;
    return choose(equal(value, value), result, result);
  }

  /// A list of objects, or an empty list of any type, with the set axis.
  Term set(const Expr& expr) {
    const std::uint32_t axis = ranges_.set_axis();
    ranges_.prepare(axis);
    const auto everywhere = [&](bool truth) {
      return out_.lift(out_.truth(truth), {true, {axis}});
    };
    if (!is_set(expr.type)) return everywhere(false);
    switch (expr.op) {
      case Op::hole:
        return child(expr.index, children_[expr.index]);
      case Op::context:
        return ranges_.scene_members(axis);
      case Op::objects:
        return everywhere(true);
      case Op::conditional:
        return choose(bits(expr.args[0]), set(expr.args[1]), set(expr.args[2]));
      case Op::filter:
        return choose(set(expr.args[0]), along_sets(bits(expr.args[1]), expr.index),
                      out_.truth(false));
      default:
        break;
    }
    const std::vector<Term> objects = all_cells(expr.args);
    Term members = everywhere(false);
    for (const Term& object : objects) {
      members = logic(Op::logical_or, members, equal(ranges_.items(axis), object));
    }
    for (std::size_t i = 0; i < objects.size(); ++i) {
      members = where_defined(expr.args[i], objects[i], members);
    }
    return members;
  }

  /// Renames a binder's variable to the set axis, where it cannot be confused with an outer
  /// variable of the same name in the binder's list.
  [[nodiscard]] Term along_sets(Term body, std::uint32_t variable) const {
    std::ranges::replace(body.frame.axes, variable, ranges_.set_axis());
    return body;
  }

  Term size(const Term& members) {
    return fold({Code::fold, Op::count, kLargestInteger}, members, ranges_.set_axis(),
                out_.truth(true));
  }

  /// The frame of a binder's result, and that of its body with `axis` outermost.
  static std::pair<Frame, Frame> binder_frames(const Term& members, std::uint32_t axis,
                                               const Term& body) {
    const Frame result = without(join(members.frame, body.frame), axis);
    Frame inner = result;
    inner.axes.insert(inner.axes.begin(), axis);
    return {result, inner};
  }

  Term fold(Instruction step, const Term& members, std::uint32_t axis, const Term& body) {
    const auto [result, inner] = binder_frames(members, axis, body);
    step.slots = out_.slots[axis];
    const bool quantifier = step.op == Op::exists || step.op == Op::forall;
    const std::vector<Term> arguments = {out_.lift(members, inner), out_.lift(body, inner)};
    return out_.emit(std::move(step), result, quantifier, arguments);
  }

  Term binder(const Expr& expr) {
    const std::uint32_t variable = expr.index;
    const bool numeric = expr.op == Op::sum || expr.op == Op::minimum || expr.op == Op::maximum;
    const Term body = numeric ? cells(expr.args[1]) : bits(expr.args[1]);
    const Instruction step{Code::fold, expr.op, limit_of(expr.type)};
    if (grammar_.variables[variable].type.kind == Kind::object) {
      if (expr.args[0].op == Op::context) {
        return fold(step, ranges_.scene_members(variable), variable, body);
      }
      return fold(step, set(expr.args[0]), ranges_.set_axis(), along_sets(body, variable));
    }
    const Term list = cells(expr.args[0]);
    if (expr.op != Op::filter) {
      return fold(step, ranges_.list_members(variable, list), variable, body);
    }
    const Term items = ranges_.items(variable);
    const auto [result, inner] = binder_frames(items, variable, body);
    const std::vector<Term> arguments = {out_.lift(list, result), out_.lift(items, inner),
                                         out_.lift(body, inner)};
    return out_.emit({.code = Code::filter, .slots = out_.slots[variable]}, result, false,
                     arguments);
  }

  const Grammar& grammar_;
  const Registry& registry_;
  Program& program_;
  Assembler out_;
  Ranges ranges_;
  std::vector<Frame> frames_;
  /// Of the production being compiled.
  std::span<const NonterminalId> children_;
};

}  // namespace

Program compile(const Grammar& grammar, const Registry& registry, const Objects& objects,
                std::span<const std::uint32_t> rows) {
  Program program{.objects = &objects, .width = rows.size(), .strings = Strings()};
  program.levels.resize(objects.features.size());
  for (const Relation& relation : objects.relations) {
    std::ranges::sort(program.pairs.emplace_back(relation.pairs));
  }
  Compiler(grammar, registry, program, rows).run();
  return program;
}

}  // namespace gramarye
