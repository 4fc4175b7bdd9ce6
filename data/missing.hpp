// Which cells are missing is settled once, in the table: their levels are emptied, and whatever
// reads the table afterwards only asks `is_missing`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/table.hpp"

namespace gramarye {

/// Whether it marks a missing cell in every column when the user lists no markers, as `NA` does.
bool is_usual_marker(std::string_view text);

/// Whether it is `null`, `None` or `#NULL!`, which mark a missing cell only in some columns.
bool is_null_word(std::string_view text);

/// Empties the cells that the table's `missing` names. Without it, it empties the usual markers,
/// and `null`, `None` and `#NULL!` where they are plainly no value of their column. It may be
/// called again once rows have gone or columns have come.
void settle_missing(Table& table);

/// Decides again whether `null`, `None` and `#NULL!` are missing, by the `texts` that the column
/// had in the training table, which are empty if it held numbers or Booleans. A few new rows cannot
/// show what kind a column is.
void settle_missing_like(Table& table, std::size_t column, std::span<const std::string> texts);

/// How a column's missing cells were written, the empty cell aside.
std::vector<std::string> markers_in(const Column& column);

void mark_missing(Column& column, std::span<const std::string> markers);

/// Throws InputError if the cell is missing. `role` says why it is needed, as in "a column
/// that names scenes or trials".
void require_cell(const Table& table, std::size_t row, std::size_t column, std::string_view role);

/// As in "`null` is missing in `age`", for each of `null`, `None` and `#NULL!` that was read as
/// missing.
std::vector<std::string> missing_remarks(const Table& table);

}  // namespace gramarye
