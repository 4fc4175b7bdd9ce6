// What a grammar may refer to beyond itself. The layers above fill it in from the data and the
// registry of primitives, so that this layer needs to know neither.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/value.hpp"

namespace gramarye {

struct ColumnInfo {
  std::string name;
  Type type;
  bool categorical = false;
  /// What `values(f)` and `thresholds(f)` give, in order.
  std::function<std::vector<Value>()> values;
  std::function<std::vector<Value>()> thresholds;
  /// Whether some of its cells are missing.
  bool incomplete = false;
};

/// Functions may share a name; a call takes the first whose parameters fit.
struct FunctionInfo {
  std::string name;
  std::vector<Type> parameters;
  Type result;
  /// Calls it on constants, for `for`, `if` and `@`. Empty if it needs objects.
  std::function<Value(std::span<const Value>)> call;
  /// A domain gives a list, and can be called on constants only.
  bool domain = false;
  /// Whether a `def` may take its name.
  bool yields_name = false;
  /// How a hint writes it, if not by its parameters' types. Overloads may share one.
  std::string usage;
  /// Whether a column that is passed to it must be read as text, whatever its cells look like.
  bool reads_cells = false;
  /// Whether it makes a random choice.
  bool random = false;
};

/// The functions that `L[i]` and `L[a..b]` call. No grammar can spell these names.
inline constexpr std::string_view kItemFunction = "[]";
inline constexpr std::string_view kSliceFunction = "[..]";

struct Vocabulary {
  std::vector<ColumnInfo> columns;
  std::vector<FunctionInfo> functions;
  /// The names that `relations` lists.
  std::vector<std::string> relations;
  /// The characters of the labels, which `alphabet` lists.
  std::vector<std::string> alphabet;
  /// Whether the data name scenes, which `context` needs.
  bool has_scenes = false;
  /// Columns of the table that are not features, each with the reason to give a grammar that
  /// reads it, such as "it is the label".
  std::vector<std::pair<std::string, std::string>> withheld;
};

}  // namespace gramarye
