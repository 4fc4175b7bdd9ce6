// A table as text, before any column has a type or a role. Columns are dictionary-coded: a cell
// costs four bytes, and each distinct text is looked at once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/error.hpp"
#include "grammar/option.hpp"

namespace gramarye {

/// The cell that is the text with no characters, for grammars that make random choices.
inline constexpr std::string_view kEmptyText = R"("")";

struct Column {
  /// Empty for R's row names.
  std::string name;
  /// The distinct texts, in order of first appearance. Each occurs. Those that mark a missing cell
  /// are emptied (data/missing.hpp), so several may be empty.
  std::vector<std::string> levels;
  std::vector<std::uint32_t> codes;
  /// The levels before any was emptied; none if none was.
  std::vector<std::string> written;

  [[nodiscard]] const std::string& cell(std::size_t row) const { return levels[codes[row]]; }
  /// For names and messages, where `NA` stays `NA`.
  [[nodiscard]] const std::vector<std::string>& levels_as_written() const {
    return written.empty() ? levels : written;
  }
  [[nodiscard]] const std::string& cell_as_written(std::size_t row) const {
    return levels_as_written()[codes[row]];
  }
  [[nodiscard]] std::size_t first_row(std::size_t level) const;
  /// How many rows have each level.
  [[nodiscard]] std::vector<std::size_t> counts() const;
};

struct Table {
  std::string name;
  std::size_t rows = 0;
  std::vector<Column> columns;
  /// The markers of a missing cell, if the user listed any. No other text is then a missing cell.
  std::optional<std::vector<std::string>> missing;

  /// In a table that came from no file: the column and row of each cell that is empty, though it
  /// was given as text.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> blank_texts;

  /// The rest serves messages, and may be left as it is for a table that came from no file.
  char separator = ',';
  /// The line on which each row starts, and the header's line or 0.
  std::vector<std::uint32_t> lines;
  std::uint32_t header_line = 0;
  /// The file's first lines. Later ones are pieced together from their cells.
  std::vector<std::string> head;
  /// What was out of the ordinary in reading it, such as "skipped 2 title lines".
  std::vector<std::string> remarks;
  /// From reading and joining it. They become the warnings of any problem that is made of it.
  std::vector<std::string> warnings;

  /// The line on which a row starts, or its number from 1 in a table that came from no file.
  [[nodiscard]] std::size_t line(std::size_t row) const {
    return lines.empty() ? row + 1 : lines[row];
  }
};

Column make_column(std::string name, std::span<const std::string> cells);

/// Writes kEmptyText in each of the table's `blank_texts`.
void spell_blank_texts(Table& table);

/// The column with that name, or else the only one that has it in another letter case.
std::optional<std::size_t> find_column(const Table& table, std::string_view name);

/// The same, but its absence is an InputError that says what it was `wanted` for.
std::size_t require_column(const Table& table, std::string_view name, std::string_view wanted,
                           std::string_view hint = {});

/// The same for a name that an option gave, and for each of several.
std::size_t column_for(const Table& table, std::string_view name, std::string_view option);
std::vector<std::size_t> columns_for(const Table& table, std::span<const std::string> names,
                                     std::string_view option);

/// A place in a file of which only one line is at hand.
Place place_in_line(const std::string& file, std::size_t line, std::string_view text,
                    std::size_t offset = 0, std::size_t length = 0);
Place place_of_cell(const Table& table, std::size_t row, std::size_t column);
/// Where a column first has that level.
Place place_of_level(const Table& table, std::size_t column, std::size_t level);

/// The first few of some names, for a message.
std::string list_some(std::span<const std::string> names);

}  // namespace gramarye
