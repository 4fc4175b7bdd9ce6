#include "grammar/workspace.hpp"

#include <utility>

#include <fmt/format.h>

#include "grammar/limits.hpp"

namespace gramarye::gram {
namespace {

std::string signature(const std::string& name, std::span<const Type> types) {
  const auto names = transformed(types, [](const Type& type) { return to_string(type); });
  return fmt::format("`{}({})`", name, fmt::join(names, ", "));
}

}  // namespace

Workspace::Workspace(const Statements& written, const Vocabulary& known)
    : statements(written), vocabulary(known) {
  for (const std::string_view name : kDataLists) lists_[std::string(name)].type = {Kind::text, 1};
  Value& incomplete = lists_[std::string(kIncomplete)] = {.type = {Kind::text, 1}};
  for (std::uint32_t i = 0; i < known.columns.size(); ++i) {
    const ColumnInfo& info = known.columns[i];
    columns_.emplace(info.name, i);
    lists_["features"].items.push_back(text_value(info.name));
    lists_[info.categorical ? "categorical" : "numeric"].items.push_back(text_value(info.name));
    if (is_number(info.type)) lists_["ordered"].items.push_back(text_value(info.name));
    if (info.incomplete) incomplete.items.push_back(text_value(info.name));
  }
  lists_[std::string(kAlphabet)] = {.type = {Kind::text, 1},
                                    .items = transformed(known.alphabet, text_value)};
  for (const std::string& name : known.relations) {
    lists_["relations"].items.push_back(text_value(name));
  }
  for (std::uint32_t i = 0; i < known.functions.size(); ++i) {
    functions_[known.functions[i].name].push_back(i);
  }
}

std::optional<std::uint32_t> Workspace::find_column(const std::string& name) const {
  const auto found = columns_.find(name);
  return found != columns_.end() ? std::optional(found->second) : std::nullopt;
}

std::uint32_t Workspace::column(const std::string& name, const Place& place) const {
  if (const auto found = find_column(name)) return *found;
  const std::string quoted = to_string(text_value(name));
  for (const auto& [withheld, reason] : vocabulary.withheld) {
    if (withheld != name) continue;
    throw InputError(place, fmt::format("the column {} is not a feature: {}", quoted, reason));
  }
  constexpr std::size_t kShown = 12;
  std::vector<std::string> names;
  std::string shown;
  for (const ColumnInfo& info : vocabulary.columns) {
    if (names.size() < kShown)
      shown += (names.empty() ? "" : ", ") + to_string(text_value(info.name));
    if (names.size() == kShown) shown += ", ...";
    names.push_back(info.name);
  }
  std::string hint = did_you_mean(name, names);
  if (hint.empty() && !names.empty()) hint = "the features are " + shown;
  throw InputError(place, fmt::format("the data have no column {}", quoted), hint);
}

const Value& Workspace::column_list(const std::string& function, std::uint32_t column,
                                    const Place& place) {
  const auto [entry, is_new] = column_lists_.try_emplace({function, column});
  Value& list = entry->second;
  if (!is_new) return list;
  const ColumnInfo& info = vocabulary.columns[column];
  const bool values = function == "values";
  if (!values && !is_number(info.type)) {
    throw InputError(place,
                     fmt::format("the column {} is {}, so it has no thresholds",
                                 to_string(text_value(info.name)), to_string(info.type)),
                     "add `if f in numeric`, or use `values`");
  }
  if (const auto& make = values ? info.values : info.thresholds) list.items = make();
  list.type = list_of(values ? info.type : Type{Kind::real});
  return list;
}

bool Workspace::is_function(const std::string& name) const { return functions_.contains(name); }

std::span<const std::uint32_t> Workspace::overloads(const std::string& name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? std::span(found->second) : std::span<const std::uint32_t>();
}

bool Workspace::is_reserved_function(const std::string& name) const {
  return std::ranges::any_of(overloads(name),
                             [&](std::uint32_t i) { return !vocabulary.functions[i].yields_name; });
}

bool Workspace::is_domain(const std::string& name) const {
  return std::ranges::any_of(overloads(name),
                             [&](std::uint32_t i) { return vocabulary.functions[i].domain; });
}

bool Workspace::is_self_call(const std::string& name) const {
  return contains(kSelfCalls, name) && !is_function(name);
}

bool Workspace::is_random(const Expr& expr) const {
  // A user's function of the name comes first.
  const bool own = expr.op == Op::call && !statements.definitions.contains(expr.name) &&
                   is_function(expr.name) && vocabulary.functions[overloads(expr.name)[0]].random;
  return own || std::ranges::any_of(expr.args, [this](const Expr& arg) { return is_random(arg); });
}

std::optional<std::uint32_t> Workspace::find_overload(const std::string& name,
                                                      std::span<const Type> arguments) const {
  const auto fits = [](const Type& given, const Type& wanted) {
    return common_type(given, wanted) == wanted;
  };
  for (const std::uint32_t i : overloads(name)) {
    if (std::ranges::equal(arguments, vocabulary.functions[i].parameters, fits)) return i;
  }
  return std::nullopt;
}

std::uint32_t Workspace::overload(const Expr& call, std::span<const Type> arguments) const {
  if (const auto found = find_overload(call.name, arguments)) return *found;
  std::vector<std::string> forms;
  append_new(forms, transformed(overloads(call.name), [&](std::uint32_t i) {
               const FunctionInfo& info = vocabulary.functions[i];
               return info.usage.empty() ? signature(call.name, info.parameters)
                                         : fmt::format("`{}`", info.usage);
             }));
  if (find_operator(kReductions, call.name)) forms.push_back(fmt::format("`{}(list)`", call.name));
  if (find_operator(kBinders, call.name)) {
    forms.push_back(fmt::format("`{}(y in list: ...)`", call.name));
  }
  if (forms.empty()) forms.push_back(fmt::format("`{}(\"column\")`", call.name));
  throw InputError(call.place, fmt::format("there is no {}", signature(call.name, arguments)),
                   fmt::format("write {}", fmt::join(forms, " or ")));
}

void Workspace::spend(std::size_t steps, const Place& place) {
  steps_ += steps;
  limits::check(steps_, limits::kExpansionSteps, place,
                "expanding the grammar takes more than {} steps", limits::kFewerLoops);
}

std::size_t Workspace::count_node(const Expr& node) {
  const std::size_t terms = memory_size(node.value) + node.name.size() / sizeof(Expr);
  terms_ += terms;
  limits::check(terms_, limits::kTerms, node.place, "the expanded grammar has more than {} terms",
                limits::kFewerLoops);
  return terms;
}

bool Workspace::would_warn(const Place& place) const {
  return warnings_.size() < limits::kWarnings &&
         !warned_.contains({place.source.get(), place.offset});
}

void Workspace::warn(const Place& place, std::string_view what, std::string_view hint) {
  if (!would_warn(place)) return;
  warned_.emplace(place.source.get(), place.offset);
  warnings_.push_back(describe(place, what, hint));
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a == b || (a.depth == 1 && b == empty_list_type())) return a;
  if (b.depth == 1 && a == empty_list_type()) return b;
  if (a.depth == b.depth && is_number({a.kind}) && is_number({b.kind})) {
    return Type{Kind::real, a.depth};
  }
  return std::nullopt;
}

std::string with_article(const Type& type) {
  if (is_a(type, Kind::text)) return "text";
  return (is_a(type, Kind::integer) || is_a(type, Kind::object) ? "an " : "a ") + to_string(type);
}

std::size_t memory_size(const Value& value) {
  return 1 + value.text.size() / sizeof(Value) + total_of(value.items, memory_size);
}

}  // namespace gramarye::gram
