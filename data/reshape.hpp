// Changes to a table that come before its columns are typed, so that a row left out does not affect
// what kind a column is.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/table.hpp"

namespace gramarye {

struct Condition {
  std::string column;
  std::string value;
  bool equal = true;
};

/// Reads COLUMN=VALUE or COLUMN!=VALUE.
Condition parse_condition(const std::string& text, std::string_view option = option::kWhere);

/// The rows that meet every condition, where several `=` on one column are alternatives.
std::vector<std::uint32_t> rows_meeting(const Table& table, std::span<const Condition> conditions,
                                        std::string_view option,
                                        std::vector<std::string>& warnings);

/// Keeps only those rows, and returns the former position of each.
std::vector<std::uint32_t> select_rows(Table& table, std::span<const Condition> conditions,
                                       std::vector<std::string>& warnings);

/// The rows may come in any order, and more than once.
void keep_rows(Table& table, std::span<const std::uint32_t> rows);

/// Empties a column's cells in the rows that count 0 times.
void empty_uncounted(Column& column, std::span<const std::uint32_t> repeats);

}  // namespace gramarye
