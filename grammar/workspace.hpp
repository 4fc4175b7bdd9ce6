// What every stage of an expansion shares: the statements, quick access to the vocabulary, the
// warnings, and one budget, so that no mixture of small loops can add up to unbounded time or
// memory.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "grammar/syntax.hpp"

namespace gramarye::gram {

class Workspace {
 public:
  Workspace(const Statements& written, const Vocabulary& known);

  const Statements& statements;
  const Vocabulary& vocabulary;

  [[nodiscard]] std::optional<std::uint32_t> find_column(const std::string& name) const;
  /// Throws InputError if the data have no such feature.
  [[nodiscard]] std::uint32_t column(const std::string& name, const Place& place) const;
  /// One of kDataLists.
  [[nodiscard]] const Value& data_list(const std::string& name) const { return lists_.at(name); }
  /// `values(f)` or `thresholds(f)`, worked out once.
  const Value& column_list(const std::string& function, std::uint32_t column, const Place& place);

  [[nodiscard]] std::optional<std::uint32_t> find_overload(const std::string& name,
                                                           std::span<const Type> arguments) const;
  /// The function that a call takes. Throws InputError if none fits.
  [[nodiscard]] std::uint32_t overload(const Expr& call, std::span<const Type> arguments) const;
  [[nodiscard]] bool is_function(const std::string& name) const;
  /// Whether it is one whose name a `def` may not take.
  [[nodiscard]] bool is_reserved_function(const std::string& name) const;
  [[nodiscard]] bool is_domain(const std::string& name) const;
  [[nodiscard]] bool is_self_call(const std::string& name) const;
  /// Whether some part of an expression calls a function that makes a random choice.
  [[nodiscard]] bool is_random(const Expr& expr) const;

  void spend(std::size_t steps, const Place& place);
  /// Accounts for the memory of one new node. Returns how many terms it counts as.
  std::size_t count_node(const Expr& node);

  /// At most one warning is kept for a place, however many productions come from it.
  void warn(const Place& place, std::string_view what, std::string_view hint);
  [[nodiscard]] bool would_warn(const Place& place) const;
  std::vector<std::string> take_warnings() { return std::move(warnings_); }

 private:
  [[nodiscard]] std::span<const std::uint32_t> overloads(const std::string& name) const;

  std::unordered_map<std::string, std::uint32_t> columns_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> functions_;
  std::map<std::string, Value> lists_;
  std::map<std::pair<std::string, std::uint32_t>, Value> column_lists_;
  std::size_t steps_ = 0;
  std::size_t terms_ = 0;
  std::set<std::pair<const Source*, std::size_t>> warned_;
  std::vector<std::string> warnings_;
};

inline bool is_a(const Type& type, Kind kind) { return type.depth == 0 && type.kind == kind; }
inline bool is_number(const Type& type) {
  return is_a(type, Kind::integer) || is_a(type, Kind::real);
}
inline Type list_of(const Type& item) { return {item.kind, item.depth + 1, item.name}; }
inline Type item_of(const Type& list) {
  return {list.kind, list.depth - 1, list.kind == Kind::opaque ? list.name : ""};
}
/// The type of `[]` while types are inferred. It fits any list, and is otherwise one of integers.
inline Type empty_list_type() { return {Kind::integer, 1, "[]"}; }
inline void settle_type(Type& type) {
  if (type == empty_list_type()) type.name.clear();
}
inline Type type_in_production(const Value& value) {
  return value.type == Type{Kind::integer, 1} && value.items.empty() ? empty_list_type()
                                                                     : value.type;
}
/// The type that holds values of both, if there is one.
std::optional<Type> common_type(const Type& a, const Type& b);
/// As in "an integer".
std::string with_article(const Type& type);
/// Roughly how many values' worth of memory a value takes.
std::size_t memory_size(const Value& value);

}  // namespace gramarye::gram
