#include "grammar/constants.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "grammar/limits.hpp"

namespace gramarye::gram {
namespace {

/// Making a value costs more steps than looking at one, so the budget bounds memory too.
constexpr std::size_t kStepsToStore = 4;
constexpr std::string_view kListHint = "write `[a, b]` or `1..10`";

[[noreturn]] void fail_type(const Expr& expr, const Value& found, std::string_view wanted,
                            std::string_view hint = {}) {
  throw InputError(expr.place,
                   fmt::format("`{}` is {}, but {} is needed here", print_briefly(expr),
                               with_article(found.type), wanted),
                   hint);
}

[[noreturn]] void fail_undefined(const Expr& expr, std::string_view why) {
  throw InputError(expr.place, fmt::format("`{}` is undefined: {}", print_briefly(expr), why),
                   "leave such cases out with `if`");
}

[[noreturn]] void fail_not_constant(const Expr& expr) {
  throw InputError(
      expr.place,
      fmt::format("a constant is needed here, but `{}` is not one", print_briefly(expr)),
      "loops, their conditions, weights, indices and column names are worked out before any "
      "object is seen; choose among them with `for`, as in `x[f] == 1 for f in features`");
}

/// Values of unlike types are unequal, so that one condition can filter the values of all columns.
bool same(const Value& a, const Value& b) {
  if (a.type.depth > 0 && b.type.depth > 0) return std::ranges::equal(a.items, b.items, same);
  return a.number == b.number && a.text == b.text && common_type(a.type, b.type);
}

Value checked_number(const Expr& expr, double result, bool integers) {
  if (!std::isfinite(result) || (integers && std::abs(result) > kLargestInteger)) {
    fail_undefined(expr, "it overflows");
  }
  return number_value(result);
}

Value make_list(std::vector<Value> items, const Place& place) {
  // An empty list suits any type of item, so it has no say in the type.
  const auto is_empty = [](const Value& item) { return item.type.depth > 0 && item.items.empty(); };
  const auto first = std::ranges::find_if_not(items, is_empty);
  Type type = first != items.end() ? first->type : Type{Kind::integer, items.empty() ? 0 : 1};
  for (const Value& item : items) {
    const auto common = is_empty(item) && type.depth > 0 ? type : common_type(type, item.type);
    if (!common) {
      throw InputError(place,
                       fmt::format("this list holds both {} and {}", with_article(type),
                                   with_article(item.type)),
                       "the items of a list have one type");
    }
    type = *common;
  }
  limits::check(type.depth + 1, limits::kListDepth, place, "lists are nested more than {} deep");
  return {.type = list_of(type), .items = std::move(items)};
}

/// The sum, least or greatest of some numbers.
Value fold(const Expr& expr, Op op, std::span<const Value> items) {
  const bool sum = op == Op::sum || op == Op::list_sum;
  const bool least = op == Op::minimum || op == Op::list_minimum;
  if (items.empty() && !sum) fail_undefined(expr, "the list is empty");
  double result = sum ? 0 : items.front().number;
  bool integers = true;
  for (const Value& item : items) {
    if (!is_number(item.type)) fail_type(expr.args.back(), item, "a number");
    integers = integers && item.type.kind == Kind::integer;
    if (sum) {
      result += item.number;
    } else if (least == (item.number < result)) {
      result = item.number;
    }
  }
  return checked_number(expr, result, integers);
}

}  // namespace

const Value* look_up(const Expr& word, const Binding* scope) {
  for (; scope != nullptr; scope = scope->outer) {
    if (scope->index == word.index && scope->name == word.name) return scope->value;
  }
  return nullptr;
}

bool is_column_list(const Expr& expr) {
  return expr.op == Op::call && expr.args.size() == 1 &&
         (expr.name == "values" || expr.name == "thresholds");
}

std::optional<Op> reduction_of(const Expr& call) {
  const Operator* entry = call.args.size() == 1 ? find_operator(kReductions, call.name) : nullptr;
  return entry != nullptr ? std::optional(entry->op) : std::nullopt;
}

Value Interpreter::copy(const Value& value, const Place& place) {
  workspace_.spend(kStepsToStore * (memory_size(value) - 1), place);
  return value;
}

Value Interpreter::evaluate(const Expr& expr, const Binding* scope) {
  Value storage;
  const Value& value = view(expr, scope, storage);
  if (&value != &storage) return copy(value, expr.place);
  return storage;
}

const Value& Interpreter::view(const Expr& expr, const Binding* scope, Value& storage) {
  workspace_.spend(1, expr.place);
  if (expr.op == Op::literal) return expr.value;
  if (expr.op == Op::name || expr.op == Op::variable) {
    if (const Value* value = look_up(expr, scope)) return *value;
    if (expr.op == Op::variable) fail_not_constant(expr);
    return workspace_.data_list(expr.name);
  }
  limits::check(++depth_, limits::kInlinedNesting, expr.place,
                "with its definitions, this is nested more than {} deep");
  const Value* result = &storage;
  if (is_column_list(expr)) {
    const Expr& arg = expr.args[0];
    const Value name = evaluate(arg, scope);
    if (!is_a(name.type, Kind::text)) fail_type(arg, name, "a column's name");
    result =
        &workspace_.column_list(expr.name, workspace_.column(name.text, arg.place), expr.place);
  } else {
    storage = compute(expr, scope);
  }
  --depth_;
  return *result;
}

bool Interpreter::truth(const Expr& expr, const Binding* scope) {
  const Value value = evaluate(expr, scope);
  if (!is_a(value.type, Kind::boolean)) fail_type(expr, value, "a Boolean", "write a comparison");
  return value.number != 0;
}

double Interpreter::number(const Expr& expr, const Binding* scope) {
  const Value value = evaluate(expr, scope);
  if (!is_number(value.type)) fail_type(expr, value, "a number");
  return value.number;
}

double Interpreter::integer(const Expr& expr, const Binding* scope) {
  const Value value = number_value(number(expr, scope));
  if (value.type.kind != Kind::integer) fail_type(expr, value, "an integer");
  return value.number;
}

const Value& Interpreter::list(const Expr& expr, const Binding* scope, Value& storage) {
  const Value& value = view(expr, scope, storage);
  if (value.type.depth == 0) fail_type(expr, value, "a list", kListHint);
  return value;
}

Value Interpreter::compute(const Expr& expr, const Binding* scope) {
  const Op op = expr.op;
  if (is_connective(op)) return boolean_value(logic(expr, scope));
  if (op >= Op::equal && op <= Op::greater_equal) return boolean_value(compare(expr, scope));
  if (op >= Op::add && op <= Op::modulo) return arithmetic(expr, scope);
  if (op == Op::fold) return run_fold(expr, scope);
  if (is_binder(op)) return bind(expr, scope);
  if (op >= Op::list_size) return reduce(expr, op, scope);
  switch (op) {
    case Op::member:
      return boolean_value(member(expr, scope));
    case Op::negate:
      return number_value(-number(expr.args[0], scope));
    case Op::conditional:
      return evaluate(expr.args[truth(expr.args[0], scope) ? 1 : 2], scope);
    case Op::range:
      return range(expr, scope);
    case Op::list:
      return make_list(arguments(expr, scope), expr.place);
    case Op::subscript:
      return subscript(expr, scope);
    case Op::call:
      return call(expr, scope);
    default:
      fail_not_constant(expr);
  }
}

bool Interpreter::logic(const Expr& expr, const Binding* scope) {
  const auto holds = [&](const Expr& arg) { return truth(arg, scope); };
  if (expr.op == Op::logical_and) return std::ranges::all_of(expr.args, holds);
  if (expr.op == Op::logical_or) return std::ranges::any_of(expr.args, holds);
  const bool first = holds(expr.args[0]);
  if (expr.op == Op::logical_not) return !first;
  if (expr.op == Op::implies) return !first || holds(expr.args[1]);
  return (first == holds(expr.args[1])) == (expr.op == Op::iff);
}

bool Interpreter::compare(const Expr& expr, const Binding* scope) {
  if (expr.op == Op::equal || expr.op == Op::not_equal) {
    const Value left = evaluate(expr.args[0], scope);
    return same(left, evaluate(expr.args[1], scope)) == (expr.op == Op::equal);
  }
  const double left = number(expr.args[0], scope);
  const double right = number(expr.args[1], scope);
  if (left == right) return expr.op == Op::less_equal || expr.op == Op::greater_equal;
  return (left < right) == (expr.op == Op::less || expr.op == Op::less_equal);
}

bool Interpreter::member(const Expr& expr, const Binding* scope) {
  const Value item = evaluate(expr.args[0], scope);
  const Expr& within = expr.args[1];
  if (within.op == Op::range) {
    const double low = integer(within.args[0], scope);
    const double high = integer(within.args[1], scope);
    return is_number(item.type) && item.number == std::trunc(item.number) && low <= item.number &&
           item.number <= high;
  }
  // Presets ask this of every feature, so a search would be quadratic in the table's width.
  if (within.op == Op::name &&
      (within.name == "categorical" || within.name == "numeric" || within.name == "ordered")) {
    const auto column = workspace_.find_column(item.text);
    if (!is_a(item.type, Kind::text) || !column) return false;
    const ColumnInfo& info = workspace_.vocabulary.columns[*column];
    if (within.name == "ordered") return is_number(info.type);
    return info.categorical == (within.name == "categorical");
  }
  Value storage;
  const Value& all = list(within, scope, storage);
  workspace_.spend(memory_size(all), expr.place);
  return std::ranges::any_of(all.items, [&](const Value& other) { return same(item, other); });
}

Value Interpreter::arithmetic(const Expr& expr, const Binding* scope) {
  const double a = number(expr.args[0], scope);
  const double b = number(expr.args[1], scope);
  const bool integers =
      number_value(a).type.kind == Kind::integer && number_value(b).type.kind == Kind::integer;
  if (expr.op == Op::add) return checked_number(expr, a + b, integers);
  if (expr.op == Op::subtract) return checked_number(expr, a - b, integers);
  if (expr.op == Op::multiply) return checked_number(expr, a * b, integers);
  if (b == 0) fail_undefined(expr, "it divides by zero");
  if (expr.op == Op::divide) return checked_number(expr, a / b, false);
  const double rest = std::fmod(a, b);
  return checked_number(expr, rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, integers);
}

Value Interpreter::range(const Expr& expr, const Binding* scope) {
  const double low = integer(expr.args[0], scope);
  const double length = std::max(0.0, integer(expr.args[1], scope) - low + 1);
  if (length > limits::kListItems) {
    throw InputError(
        expr.place,
        fmt::format("this range has {} items, more than {}", length, limits::kListItems),
        "use a shorter range, or build large numbers from digits with a recursive rule");
  }
  const auto count = static_cast<std::size_t>(length);
  workspace_.spend(kStepsToStore * count, expr.place);
  Value numbers{.type = {Kind::integer, 1}};
  numbers.items.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    numbers.items.push_back(number_value(low + static_cast<double>(i)));
  }
  return numbers;
}

Value Interpreter::subscript(const Expr& expr, const Binding* scope) {
  if (expr.args.size() != 2) {
    throw InputError(expr.place, "only a family of rules takes several indices",
                     "write `L[i][j]` for a list of lists");
  }
  Value storage;
  const Value& whole = view(expr.args[0], scope, storage);
  const Expr& index = expr.args[1];
  if (const bool slice = index.op == Op::range; slice || is_a(whole.type, Kind::text)) {
    std::vector<Value> values{copy(whole, expr.place)};
    for (const Expr& end : slice ? std::span(index.args) : std::span(&index, 1)) {
      values.push_back(number_value(integer(end, scope)));
    }
    const auto function = workspace_.find_overload(
        std::string(slice ? kSliceFunction : kItemFunction), transformed(values, &Value::type));
    if (!function) fail_type(expr.args[0], whole, "text or a list of single values");
    return apply(expr, *function, values);
  }
  if (whole.type.depth == 0) fail_type(expr.args[0], whole, "a list", kListHint);
  const std::vector<Value>& items = whole.items;
  const double position = integer(index, scope);
  if (position < 0 || position >= static_cast<double>(items.size())) {
    throw InputError(expr.place,
                     fmt::format("there is no item {} in a list of {}", position, items.size()),
                     "items are numbered from 0");
  }
  return copy(items[static_cast<std::size_t>(position)], expr.place);
}

Value Interpreter::bind(const Expr& binder, const Binding* scope) {
  const Op op = binder.op;
  const bool numeric = op == Op::sum || op == Op::minimum || op == Op::maximum;
  Value storage;
  const Value& all = list(binder.args[0], scope, storage);
  std::vector<Value> kept;
  for (const Value& item : all.items) {
    const Binding inner{binder.name, binder.index, &item, scope};
    workspace_.spend(kStepsToStore, binder.place);
    if (numeric || op == Op::map) {
      kept.push_back(evaluate(binder.args[1], &inner));
    } else if (truth(binder.args[1], &inner) != (op == Op::forall)) {
      if (op == Op::exists || op == Op::forall) return boolean_value(op == Op::exists);
      kept.push_back(copy(item, binder.place));
    }
  }
  if (numeric) return fold(binder, op, kept);
  if (op == Op::map) return make_list(std::move(kept), binder.place);
  if (op == Op::count) return number_value(static_cast<double>(kept.size()));
  if (op == Op::filter) return {.type = all.type, .items = std::move(kept)};
  return boolean_value(op == Op::forall);
}

Value Interpreter::run_fold(const Expr& binder, const Binding* scope) {
  const Expr& step = binder.args[1];
  Value total = evaluate(binder.args[0], scope);
  const Binding outer{binder.name, binder.index, &total, scope};
  Value storage;
  const Value all = copy(list(step.args[0], &outer, storage), binder.place);
  for (const Value& item : all.items) {
    const Binding inner{step.name, step.index, &item, &outer};
    total = evaluate(step.args[1], &inner);
  }
  return total;
}

Value Interpreter::reduce(const Expr& expr, Op op, const Binding* scope) {
  Value storage;
  const std::vector<Value>& items = list(expr.args[0], scope, storage).items;
  if (op == Op::list_size) return number_value(static_cast<double>(items.size()));
  workspace_.spend(items.size(), expr.place);
  return fold(expr, op, items);
}

std::vector<Value> Interpreter::arguments(const Expr& expr, const Binding* scope) {
  workspace_.spend(kStepsToStore * expr.args.size(), expr.place);
  return transformed(expr.args, [&](const Expr& arg) { return evaluate(arg, scope); });
}

Value Interpreter::call(const Expr& expr, const Binding* scope) {
  if (const auto op = reduction_of(expr)) return reduce(expr, *op, scope);
  const std::vector<Value> values = arguments(expr, scope);
  const auto& definitions = workspace_.statements.definitions;
  if (const auto found = definitions.find(expr.name); found != definitions.end()) {
    std::vector<Binding> frame(values.size());
    const Binding* inner = nullptr;
    for (std::size_t i = 0; i < values.size(); ++i) {
      frame[i] = {found->second.parameters[i].text, 0, &values[i], inner};
      inner = &frame[i];
    }
    return evaluate(found->second.body, inner);
  }
  if (workspace_.is_self_call(expr.name)) fail_not_constant(expr);
  return apply(expr, workspace_.overload(expr, transformed(values, type_in_production)), values);
}

Value Interpreter::apply(const Expr& expr, std::uint32_t index, std::span<const Value> values) {
  const FunctionInfo& function = workspace_.vocabulary.functions[index];
  if (!function.call) fail_not_constant(expr);
  Value result = function.call(values);
  workspace_.spend(kStepsToStore * memory_size(result), expr.place);
  if (!std::isfinite(result.number)) fail_undefined(expr, "the function has no value there");
  if (is_number(result.type)) return number_value(result.number);
  if (function.result.depth > 0) result.type = function.result;
  return result;
}

}  // namespace gramarye::gram
