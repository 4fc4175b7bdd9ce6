#include "semantics/interpreter/code.hpp"

#include <map>
#include <numeric>

#include "data/list_cells.hpp"
#include "grammar/vectors.hpp"
#include "semantics/lists/list_functions.hpp"
#include "semantics/registry.hpp"

namespace gramarye::interpreter {
namespace {

class CodeWriter {
 public:
  CodeWriter(const Registry& registry, ProgramCode& code) : registry_(registry), code_(code) {}

  void run() {
    std::vector<const Expr*> inputs;
    for_each_term(code_.grammar, [&](const Expr& term) {
      if (term.op != Op::input) return;
      inputs.resize(std::max<std::size_t>(inputs.size(), term.index + 1));
      inputs[term.index] = &term;
    });
    code_.inputs.resize(inputs.size());
    code_.registers.resize(inputs.size() + code_.grammar.variables.size(), kUndefined);
    emit({Code::halt});
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != nullptr) code_.inputs[i] = {routine(inputs[i]->args[0]), inputs[i]->type};
    }
    for (const Production& production : code_.grammar.productions) {
      ProgramCode::Entry entry{routine(production.meaning)};
      const Instruction& first = code_.instructions[entry.start];
      if (here() == entry.start + 2 && first.code == Code::load) entry.only_register = first.a;
      code_.entries.push_back(entry);
    }
  }

 private:
  [[nodiscard]] std::uint32_t here() const { return code_.instructions.size(); }

  std::uint32_t emit(const Instruction& instruction) {
    code_.instructions.push_back(instruction);
    return here() - 1;
  }

  std::uint32_t routine(const Expr& expr) {
    // A binder's `loop` pushes the most.
    constexpr std::size_t kMostPushed = 4;
    const std::uint32_t start = here();
    write(expr);
    emit({Code::finish});
    for (std::uint32_t at = here() - 1; at-- > start;) {
      Instruction& step = code_.instructions[at];
      const auto finishes = [&](std::uint32_t to) {
        return code_.instructions[to].code == Code::finish;
      };
      if (step.code == Code::jump && finishes(step.a)) step.code = Code::finish;
      if (step.code == Code::hole && finishes(at + 1)) step.code = Code::last_hole;
    }
    code_.most_cells = std::max(code_.most_cells, kMostPushed * (here() - start));
    return start;
  }

  void load_constant(double cell) {
    const auto [entry, fresh] =
        constants_.try_emplace(std::bit_cast<std::uint64_t>(cell), code_.registers.size());
    if (fresh) code_.registers.push_back(cell);
    emit({.code = Code::load, .a = entry->second});
  }

  /// With `items`, each cell is read as a list, once and for all.
  void read_column(const Expr& column, std::optional<Kind> items) {
    write(column.args[0]);
    const auto [entry, fresh] = columns_.try_emplace({column.index, items}, code_.columns.size());
    emit({.code = Code::column, .a = entry->second});
    if (!fresh) return;
    const Feature& feature = code_.objects.features[column.index];
    ProgramCode::Column made{feature.codes.data(), feature.numbers,
                             items ? Type{*items, 1} : feature.type};
    for (const std::string& text : feature.texts) {
      const ListCell read =
          items ? parse_list(text, *items)
                : ListCell{text_value(code_.grammar.stochastic && text == kEmptyText ? "" : text)};
      made.levels.push_back(read.fault.empty() ? code_.cell_of(read.list) : kUndefined);
    }
    code_.columns.push_back(std::move(made));
  }

  /// Writes the arguments, and then the instruction that takes them.
  void apply(std::span<const Expr> args, Instruction instruction) {
    for (const Expr& arg : args) write(arg);
    instruction.a = args.size();
    emit(instruction);
  }

  void call_intrinsic(const Expr& expr, Intrinsic intrinsic) {
    if (intrinsic == Intrinsic::flip) return apply(expr.args, {Code::flip});
    if (intrinsic == Intrinsic::sample) return apply(expr.args, {Code::sample});
    if (expr.args.empty()) return load_constant(code_.all_things);
    write(expr.args.back());
    emit({.code = Code::image,
          .a = intrinsic == Intrinsic::things
                   ? ThingIndex::kIdentity
                   : code_.things.mapping(columns_named(expr),
                                          intrinsic == Intrinsic::things_with)});
  }

  void self_call(const Expr& expr) {
    const auto inputs = static_cast<std::uint32_t>(expr.args.size() / 2);
    const std::span<const Expr> given = std::span(expr.args).first(inputs);
    if (code_.grammar.stochastic) return apply(given, {.code = Code::call, .b = expr.index});
    apply(given, {Code::recurse});
    emit({.code = Code::resume, .a = inputs});
  }

  void lexicon(const Expr& expr) {
    emit({.code = Code::dispatch,
          .a = static_cast<std::uint32_t>(code_.lexicons.size()),
          .b = expr.args.back().index});
    // An unknown name comes here.
    load_constant(kUndefined);
    std::vector<ProgramCode::Rule> rules;
    for (std::size_t at = 0; at + 1 < expr.args.size(); at += 2) {
      emit({Code::finish});
      rules.push_back({code_.cell_of(expr.args[at].value), here()});
      write(expr.args[at + 1]);
    }
    code_.lexicons.push_back(std::move(rules));
  }

  void call(const Expr& expr) {
    if (const std::optional<Kind> items = reads_list_column(expr, registry_)) {
      read_column(expr.args[0], items);
      emit({Code::define});
    } else if (expr.index >= registry_.primitives().size()) {
      // Relations go by name, since a table of rows to predict may list them in another order.
      if (expr.args.size() == 2) load_constant(code_.strings.intern(expr.name));
      apply(expr.args, {Code::related});
    } else if (const Primitive& primitive = registry_.primitives()[expr.index];
               primitive.on_lists != nullptr) {
      apply(expr.args, {.code = Code::list_function, .function = primitive.on_lists});
    } else if (!primitive.apply) {
      call_intrinsic(expr, primitive.intrinsic);
    } else {
      const auto is_list = [](const Expr& part) { return part.type.depth > 0; };
      const bool cached = code_.grammar.stochastic && expr.type == primitive.result &&
                          !expr.args.empty() && expr.args.size() <= 2 && !is_list(expr) &&
                          std::ranges::none_of(expr.args, is_list);
      apply(expr.args, {.code = cached ? Code::cached_primitive : Code::primitive,
                        .b = expr.index,
                        .number = limit_of(expr.type),
                        .primitive = &primitive});
    }
  }

  void connect(const Expr& expr) {
    const double decisive = expr.op == Op::logical_and ? 0 : 1;
    write(expr.args[0]);
    if (expr.op == Op::implies) emit({Code::negation});
    std::vector<std::uint32_t> exits;
    for (const Expr& next : std::span(expr.args).subspan(1)) {
      exits.push_back(emit({.code = Code::decide, .number = decisive}));
      write(next);
      emit({.code = Code::connect, .number = decisive});
    }
    for (const std::uint32_t at : exits) code_.instructions[at].a = here();
  }

  void choose(const Expr& expr) {
    write(expr.args[0]);
    const std::uint32_t branch = emit({Code::branch});
    write(expr.args[1]);
    const std::uint32_t jump = emit({Code::jump});
    code_.instructions[branch].a = here();
    write(expr.args[2]);
    code_.instructions[jump].a = code_.instructions[branch].b = here();
    if (has_missing_cells_) emit({Code::define});
  }

  void loop(const Expr& binder, std::uint32_t total = 0) {
    Instruction step{.code = Code::loop,
                     .op = binder.op,
                     .a = code_.register_of(binder.index),
                     .c = total,
                     .number = limit_of(binder.type)};
    write(binder.args[0]);
    const std::uint32_t start = emit(step);
    write(binder.args[1]);
    step.code = Code::next;
    step.b = start + 1;
    emit(step);
    code_.instructions[start].b = here();
  }

  void fold(const Expr& expr) {
    const std::uint32_t total = code_.register_of(expr.index);
    write(expr.args[0]);
    emit({Code::define});
    emit({.code = Code::bind, .a = total});
    loop(expr.args[1], total);
    emit({.code = Code::unbind, .a = total});
  }

  void member(const Expr& item, const Expr& list) {
    write(item);
    if (list.op == Op::range) return apply(list.args, {Code::in_range});
    apply({&list, 1}, {Code::in_list});
  }

  void write(const Expr& expr) {
    const std::span<const Expr> args = expr.args;
    const Op op = expr.op;
    const double limit = limit_of(expr.type);
    if (op == Op::fold) return fold(expr);
    if (is_binder(op)) return loop(expr);
    if (op >= Op::list_size) return apply(args, {.code = Code::reduce, .op = op, .number = limit});
    if (op >= Op::equal && op <= Op::greater_equal) {
      return apply(args, {args[0].type.depth > 0 ? Code::compare_lists : Code::compare, op});
    }
    if (op >= Op::negate && op <= Op::modulo) {
      if (op == Op::negate) load_constant(0);
      return apply(
          args,
          {.code = Code::arithmetic, .op = op == Op::negate ? Op::subtract : op, .number = limit});
    }
    switch (op) {
      case Op::literal:
        return load_constant(code_.cell_of(expr.value));
      case Op::hole:
        emit({.code = Code::hole, .a = expr.index});
        return;
      case Op::input:
      case Op::variable:
        emit({.code = Code::load,
              .a = op == Op::input ? expr.index : code_.register_of(expr.index)});
        return;
      case Op::self:
        return apply({}, {Code::self});
      case Op::context:
        return apply({}, {Code::context});
      case Op::objects:
        return apply({}, {Code::objects});
      case Op::column:
        return read_column(expr, std::nullopt);
      case Op::call:
        return call(expr);
      case Op::recurse:
        return self_call(expr);
      case Op::lexicon:
        return lexicon(expr);
      case Op::list:
        if (std::ranges::all_of(args, [](const Expr& arg) { return arg.op == Op::literal; })) {
          return load_constant(
              code_.cell_of({.type = expr.type, .items = transformed(args, &Expr::value)}));
        }
        return apply(args, {expr.type.kind == Kind::object ? Code::make_set : Code::make_list});
      case Op::range:
        return apply(args, {Code::make_range});
      case Op::member:
        return member(args[0], args[1]);
      case Op::logical_not:
        return apply(args, {Code::negation});
      case Op::logical_xor:
      case Op::iff:
        // Unlike `==`, these are undefined on a missing cell.
        for (const Expr& arg : args) apply({&arg, 1}, {Code::define});
        return apply({}, {Code::compare, op == Op::iff ? Op::equal : Op::not_equal});
      case Op::conditional:
        return choose(expr);
      default:
        return connect(expr);
    }
  }

  const Registry& registry_;
  ProgramCode& code_;
  bool has_missing_cells_ = std::ranges::any_of(code_.objects.features, [](const Feature& feature) {
    return contains(feature.codes, kMissing);
  });
  std::map<std::uint64_t, std::uint32_t> constants_;
  std::map<std::pair<std::uint32_t, std::optional<Kind>>, std::uint32_t> columns_;
};

void list_objects(ProgramCode& code) {
  const Objects& objects = code.objects;
  if (uses(code.grammar, Op::objects)) {
    code.all_objects = code.lists.make(objects.rows);
    const std::span<double> all = code.lists.items(code.all_objects);
    std::iota(all.begin(), all.end(), 0.0);
  }
  if (!uses(code.grammar, Op::context) || objects.scenes.empty()) return;
  std::vector<std::vector<double>> members(std::size_t{std::ranges::max(objects.scenes)} + 1);
  for (std::uint32_t row = 0; row < objects.rows; ++row)
    members[objects.scenes[row]].push_back(row);
  for (const std::vector<double>& scene : members) code.scenes.push_back(code.lists.copy(scene));
}

}  // namespace

double ProgramCode::cell_of(const Value& value) {
  // A missing cell stays one.
  if (std::isnan(value.number)) return value.number;
  if (value.type.depth == 0) return strings.cell_of(value);
  const std::vector<double> items =
      transformed(value.items, [&](const Value& item) { return strings.cell_of(item); });
  const auto undefined = [](double item) { return std::isnan(item); };
  return std::ranges::any_of(items, undefined) ? kUndefined : lists.copy(items);
}

ProgramCode compile_code(const Grammar& grammar, const Registry& registry, const Objects& objects) {
  ProgramCode code{.grammar = grammar, .objects = objects, .strings = Strings()};
  code.lists.longest = grammar.limits.length;
  for (const Relation& relation : objects.relations) {
    std::ranges::sort(code.pairs.emplace_back(relation.pairs));
  }
  if (objects.things) code.things = ThingIndex(*objects.things, code.strings);
  code.all_things = code.lists.make(code.things.count());
  const std::span<double> all = code.lists.items(code.all_things);
  std::iota(all.begin(), all.end(), 0.0);
  CodeWriter(registry, code).run();
  list_objects(code);
  code.lists.keep();
  return code;
}

}  // namespace gramarye::interpreter
