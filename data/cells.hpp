// What the text of one cell may mean. Features, labels and row filters all ask here, so that they
// cannot disagree on what is missing or what is a number.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/utf8.hpp"

namespace gramarye {

/// For a cell of a table whose markers, such as `NA`, have been emptied (data/missing.hpp).
bool is_missing(std::string_view cell);

/// A finite number written with `mark` before its decimals.
std::optional<double> parse_number(std::string_view cell, char mark = '.');

/// The same with a decimal point, or failing that a decimal comma.
std::optional<double> parse_number_either_mark(std::string_view cell);

/// Whether `mark` could equally separate thousands, as in 1,234.
bool looks_grouped(std::string_view cell, char mark);

/// Equal for cells that differ only in letter case or in how a number is spelled.
std::string cell_key(std::string_view cell);

/// The parts between separators, empty ones included.
std::vector<std::string> split_text(std::string_view text, char separator);

/// Text in backticks, cut short if it is long, for a message.
std::string quote(std::string_view text);

/// Text as one word of a shell's command, for a hint that may be pasted.
std::string shell_quoted(std::string_view text);

/// As in "1 row" and "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// One of = + - @, or their full-width forms, which East Asian spreadsheets take for the same.
bool starts_with_formula_sign(std::string_view text);

}  // namespace gramarye
