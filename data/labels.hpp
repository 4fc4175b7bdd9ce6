// Labels, coded for the likelihood yet remembered as they were written. Their coding depends on
// what the grammar's rules give, so it comes after the grammar is expanded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/table.hpp"
#include "semantics/table_model.hpp"

namespace gramarye {

struct LabelOptions {
  std::optional<std::string> positive;
  bool one_vs_rest = false;
};

enum class Task {
  binary,       ///< class 1 is the concept and class 0 is the rest
  one_vs_rest,  ///< a Boolean rule for each class
  classes,      ///< one rule that gives the class
  real,
};

struct Labels {
  Task task = Task::binary;
  /// As the user wrote them.
  std::vector<std::string> classes;
  /// For Task::classes, the value that a rule gives for each.
  std::vector<Value> values;
  /// For each row of the data and of the test table: a class's index or a number, NaN if it has no
  /// label, or kUnseenClass. Empty for a table with no label column.
  std::vector<double> data;
  std::vector<double> test;
  /// For Task::binary: the data have just one label besides the concept, so a third is a slip.
  bool closed = false;
};

/// A test label that the data never have: no prediction can be right.
inline constexpr double kUnseenClass = -1;

/// A table's label column, if it has one.
struct LabelColumn {
  const Table* table = nullptr;
  std::optional<std::size_t> column;
};

/// `rule` is the type of the grammar's start symbol.
Labels code_labels(const LabelColumn& data, const LabelColumn& test, Output output,
                   const Type& rule, const LabelOptions& options,
                   std::vector<std::string>& warnings);

/// Another table's labels, coded by the task and classes of `labels`.
std::vector<double> code_labels_like(const Labels& labels, const LabelColumn& source,
                                     std::vector<std::string>& warnings);

}  // namespace gramarye
