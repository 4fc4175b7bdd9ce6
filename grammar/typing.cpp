// The typing rule of each operator, with the fix for each common way of breaking it.
#include <fmt/format.h>

#include "grammar/option.hpp"
#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

std::string described(const Expr& expr) {
  return fmt::format("`{}` is {}", print_briefly(expr), with_article(expr.type));
}

[[noreturn]] void fail(const Expr& node, const Expr& arg, std::string_view wanted,
                       std::string_view hint) {
  throw InputError(
      arg.place, fmt::format("`{}` needs {}, but {}", spelling_of(node.op), wanted, described(arg)),
      hint);
}

void need_boolean(const Expr& node, const Expr& arg) {
  if (is_a(arg.type, Kind::boolean)) return;
  std::string_view form = "write a comparison, such as `{} == x`";
  if (is_number(arg.type)) form = "write a comparison, such as `{} == 1`";
  if (is_a(arg.type, Kind::text)) form = "write a comparison, such as `{} == \"yes\"`";
  if (arg.type.depth > 0) form = "write a comparison, such as `size({}) > 0`";
  fail(node, arg, "a Boolean", fmt::format(fmt::runtime(form), print_briefly(arg)));
}

void need_number(const Expr& node, const Expr& arg) {
  if (is_number(arg.type)) return;
  std::string_view form = "only numbers have order and arithmetic; compare `{}` with `==` or `in`";
  if (is_a(arg.type, Kind::boolean)) form = "write `(if {} then 1 else 0)`";
  if (is_a(arg.type, Kind::object)) form = "name one of its columns, as in `{}.size`";
  if (arg.type.depth > 0) form = "write `size({0})`, `sum({0})`, `min({0})` or `max({0})`";
  fail(node, arg, "a number", fmt::format(fmt::runtime(form), print_briefly(arg)));
}

void need_list(const Expr& node, const Expr& arg) {
  if (arg.type.depth == 0) fail(node, arg, "a list", "write `[a, b]`, `1..10` or `context`");
}

bool is_empty_list(const Expr& expr) {
  return expr.type.depth > 0 && expr.args.empty() &&
         (expr.op == Op::list || (expr.op == Op::literal && expr.value.items.empty()));
}

/// An empty list has no items to give it a type, so it takes the one that its place asks for.
void adapt_empty(Expr& list, const Type& wanted) {
  if (!is_empty_list(list) || wanted.depth != 1) return;
  list.type = wanted;
  list.value.type = wanted;
}

[[noreturn]] void fail_unlike(const Expr& node, const Expr& a, const Expr& b,
                              std::string_view what) {
  const auto either = [&](Kind kind) { return a.type.kind == kind || b.type.kind == kind; };
  std::string_view hint = "give both the same type";
  if (either(Kind::text)) hint = "text is written in double quotes, and numbers without";
  if (either(Kind::boolean)) hint = "a Boolean is `true` or `false`, and is not a number or text";
  if (either(Kind::object)) hint = "name a column of the object, as in `x.size`";
  throw InputError(node.place, fmt::format("{}: {} and {}", what, described(a), described(b)),
                   hint);
}

Type comparison(Expr& node) {
  const Expr& left = node.args[0];
  Expr& right = node.args[1];
  if (node.op == Op::member) {
    need_list(node, right);
    adapt_empty(right, list_of(left.type));
    if (!common_type(left.type, item_of(right.type))) {
      fail_unlike(node, left, right, "`in` needs a list of items like the value");
    }
  } else if (node.op == Op::equal || node.op == Op::not_equal) {
    if ((left.type.depth > 0) != (right.type.depth > 0)) {
      fail(node, left.type.depth > 0 ? left : right, "two single values or two lists",
           "write `a in list`, or `list == [a]`");
    }
    adapt_empty(right, left.type);
    adapt_empty(node.args[0], right.type);
    if (!common_type(left.type, right.type)) fail_unlike(node, left, right, "cannot compare these");
  } else {
    for (const Expr& arg : node.args) need_number(node, arg);
  }
  return {Kind::boolean};
}

Type arithmetic(const Expr& node) {
  bool real = node.op == Op::divide;
  for (const Expr& arg : node.args) {
    need_number(node, arg);
    real = real || arg.type.kind == Kind::real;
    if (real && node.op == Op::range) fail(node, arg, "integers", "write `a <= v and v <= b`");
  }
  return {real ? Kind::real : Kind::integer, node.op == Op::range ? 1 : 0};
}

Type conditional(Expr& node) {
  need_boolean(node, node.args[0]);
  adapt_empty(node.args[1], node.args[2].type);
  adapt_empty(node.args[2], node.args[1].type);
  if (const auto type = common_type(node.args[1].type, node.args[2].type)) return *type;
  fail_unlike(node, node.args[1], node.args[2], "the branches of `if` differ");
}

Type list(const Expr& node) {
  if (node.args.empty()) return empty_list_type();
  Type type = node.args[0].type;
  for (const Expr& item : node.args) {
    const auto common = common_type(type, item.type);
    if (!common) fail_unlike(node, node.args[0], item, "the items of this list differ");
    type = *common;
  }
  return list_of(type);
}

/// Keeps the type that its variable needs in `value`.
Type fold_type(Expr& node) {
  const Expr& next = node.args[1].args[1];
  const auto type = common_type(check_domain(node), next.type);
  if (!type) fail_unlike(node, node.args[0], next, "the first and later values of `fold` differ");
  node.value.type = *type;
  return *type;
}

Type binder(Expr& node) {
  const Expr& body = node.args[1];
  if (node.op == Op::fold) return fold_type(node);
  if (node.op == Op::fold_step) return body.type;
  if (node.op == Op::map) {
    if (body.type.kind != Kind::object) return list_of(body.type);
    fail(node, body, "values", "name a column of the object, or keep some objects with `filter`");
  }
  if (node.op == Op::sum || node.op == Op::minimum || node.op == Op::maximum) {
    need_number(node, body);
    return body.type;
  }
  need_boolean(node, body);
  if (node.op == Op::filter) return node.args[0].type;
  return {node.op == Op::count ? Kind::integer : Kind::boolean};
}

Type reduction(const Expr& node) {
  const Expr& items = node.args[0];
  need_list(node, items);
  if (node.op == Op::list_size) return {Kind::integer};
  if (!is_number(item_of(items.type))) {
    fail(node, items, "a list of numbers",
         fmt::format("write `{}(y in {}: ...)`", spelling_of(node.op), print_briefly(items)));
  }
  return item_of(items.type);
}

Type column(const Expr& node, const Workspace& workspace) {
  const Expr& owner = node.args[0];
  if (is_a(owner.type, Kind::object)) return workspace.vocabulary.columns[node.index].type;
  throw InputError(
      node.place, fmt::format("only an object has columns, but {}", described(owner)),
      fmt::format("write `x{0}`, or `exists y in context: y{0} ...`", print_column(node.name)));
}

Type call(Expr& node, const Workspace& workspace) {
  node.index = workspace.overload(node, transformed(node.args, &Expr::type));
  const Type& result = workspace.vocabulary.functions[node.index].result;
  // As in `concat(L, L)` while all that is known of `L` is that it may be `[]`.
  const auto is_open = [](const Expr& arg) { return arg.type == empty_list_type(); };
  const bool open = result == Type{Kind::integer, 1} && !node.args.empty() &&
                    workspace.vocabulary.functions[node.index].yields_name &&
                    std::ranges::all_of(node.args, is_open);
  return open ? empty_list_type() : result;
}

Type subscript(Expr& node, const Workspace& workspace) {
  const Expr& whole = node.args[0];
  const Expr& index = node.args[1];
  const bool slice = index.op == Op::range;
  std::vector<Type> types{whole.type};
  types.resize(slice ? 3 : 2, {Kind::integer});
  const auto function =
      workspace.find_overload(std::string(slice ? kSliceFunction : kItemFunction), types);
  if (!function) {
    throw InputError(
        whole.place,
        fmt::format("only text and lists of values have numbered items, but {}", described(whole)),
        is_a(whole.type, Kind::object) ? "a column's name must be a constant" : "");
  }
  if (!slice && !is_a(index.type, Kind::integer)) {
    throw InputError(index.place, fmt::format("an index is an integer, but {}", described(index)),
                     "write `L[0]` for the first item, or `L[1..3]` for several");
  }
  node.index = *function;
  return workspace.vocabulary.functions[*function].result;
}

/// Its own type is the start symbol's, which the caller has set.
Type self_call(const Expr& node) {
  const std::size_t inputs = node.args.size() / 2;
  for (std::size_t i = 0; i < inputs; ++i) {
    const Expr& input = node.args[inputs + i];
    if (common_type(node.args[i].type, input.type) == input.type) continue;
    fail_unlike(node, node.args[i], input, "`recurse` needs a value like its input");
  }
  return node.type;
}

Type lexicon(const Expr& node) {
  const Expr& selector = node.args.back();
  Type type = node.args[1].type;
  for (std::size_t at = 0; at + 1 < node.args.size(); at += 2) {
    if (!common_type(node.args[at].type, selector.type)) {
      fail_unlike(node, node.args[at], selector, "a rule's name must be like the input");
    }
    const auto common = common_type(type, node.args[at + 1].type);
    if (!common) fail_unlike(node, node.args[1], node.args[at + 1], "the lexicon's rules differ");
    type = *common;
  }
  return type;
}

Type type_of(Expr& node, const Workspace& workspace) {
  const Op op = node.op;
  if (is_connective(op)) {
    for (const Expr& arg : node.args) need_boolean(node, arg);
    return {Kind::boolean};
  }
  if (op >= Op::equal && op <= Op::member) return comparison(node);
  if (op >= Op::range && op <= Op::modulo) return arithmetic(node);
  if (is_binder(op)) return binder(node);
  if (op >= Op::list_size) return reduction(node);
  if (op == Op::context && !workspace.vocabulary.has_scenes) {
    throw InputError(
        node.place, "`context` needs scenes, and the data name none",
        fmt::format("pass {} COLUMN, or write `objects` for every row", option::kContext));
  }
  switch (op) {
    case Op::self:
      return {Kind::object};
    case Op::leaf:
      return {Kind::leaf};
    case Op::context:
    case Op::objects:
      return {Kind::object, 1};
    case Op::column:
      return column(node, workspace);
    case Op::call:
      return call(node, workspace);
    case Op::subscript:
      return subscript(node, workspace);
    case Op::input: {
      Type type = node.args[0].type;
      settle_type(type);
      return type;
    }
    case Op::recurse:
      return self_call(node);
    case Op::lexicon:
      return lexicon(node);
    case Op::list:
      return list(node);
    case Op::conditional:
      return conditional(node);
    default:
      return type_in_production(node.value);
  }
}

}  // namespace

void check_node(Expr& node, Workspace& workspace) {
  for (const Expr& arg : node.args) {
    if (arg.type.kind != Kind::leaf || (node.op == Op::conditional && &arg != node.args.data())) {
      continue;
    }
    throw InputError(arg.place,
                     fmt::format("{}, which can only be a branch of `if`", described(arg)),
                     "write `if condition then leaf else leaf`");
  }
  node.type = type_of(node, workspace);
  if (node.type.depth <= 1) return;
  throw InputError(node.place, "a production cannot hold a list of lists",
                   node.op == Op::map
                       ? "join the lists, as in `fold(out = [], y in L: concat(out, [y, y]))`"
                       : "take it apart with `for`, as in `x.n in row for row in [[1, 2], [3]]`");
}

Type check_domain(const Expr& binder) {
  const Expr& items = binder.args[0];
  if (binder.op == Op::fold) return common_type(items.type, binder.value.type).value_or(items.type);
  need_list(binder, items);
  return item_of(items.type);
}

void finish_types(Expr& meaning) {
  for (Expr& arg : meaning.args) finish_types(arg);
  settle_type(meaning.type);
  settle_type(meaning.value.type);
  if (meaning.op != Op::subscript) return;
  meaning.op = Op::call;
  if (meaning.args[1].op != Op::range) return;
  std::vector<Expr> ends = std::move(meaning.args[1].args);
  meaning.args.pop_back();
  std::ranges::move(ends, std::back_inserter(meaning.args));
}

}  // namespace gramarye::gram
