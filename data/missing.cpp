#include "data/missing.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// What JavaScript, Python and SPSS write for no value. The first two may also be categories.
constexpr std::array<std::string_view, 3> kNullWords = {"null", "None", "#NULL!"};

/// Whether the texts, apart from missing cells and null words, are all numbers, all true or false,
/// or yes and no. A null word cannot be a value of such a column.
bool is_numeric_or_boolean(std::span<const std::string> texts) {
  bool numbers = false;
  std::set<std::string> words;
  for (const std::string& text : texts) {
    if (is_missing(text) || is_null_word(text)) continue;
    if (parse_number_either_mark(text)) {
      numbers = true;
    } else if (words.insert(fold_case(text)); words.size() > 2) {
      return false;
    }
  }
  if (numbers || words.empty()) return numbers && words.empty();
  // Beside `Yes` alone, `None` may be the other answer.
  return words.count("true") + words.count("false") == words.size() ||
         words.count("yes") + words.count("no") == 2;
}

template <class Test>
void empty_levels(Column& column, Test is_marker) {
  for (std::string& level : column.levels) {
    if (level.empty() || !is_marker(level)) continue;
    if (column.written.empty()) column.written = column.levels;
    level.clear();
  }
}

void empty_null_words(Column& column, bool all) {
  empty_levels(
      column, [&](const std::string& text) { return all ? is_null_word(text) : text == "#NULL!"; });
}

}  // namespace

bool is_null_word(std::string_view text) { return contains(kNullWords, text); }

bool is_usual_marker(std::string_view text) {
  // Not any letter case: `Na` and `na` are likelier to be an element or a syllable.
  static constexpr std::array<std::string_view, 9> kMarkers = {"NA",  "NaN", "nan",  "NAN", "?",
                                                               "N/A", "n/a", "#N/A", "NULL"};
  return contains(kMarkers, text);
}

void mark_missing(Column& column, std::span<const std::string> markers) {
  // A code such as -99 is saved as -99.00 in a column with decimals.
  std::set<std::string> numbers;
  for (const std::string& marker : markers) {
    if (parse_number(marker)) numbers.insert(cell_key(marker));
  }
  empty_levels(column, [&](const std::string& text) {
    return contains(markers, text) || (!numbers.empty() && numbers.contains(cell_key(text)));
  });
}

void settle_missing(Table& table) {
  for (Column& column : table.columns) {
    if (table.missing) {
      mark_missing(column, *table.missing);
      continue;
    }
    empty_levels(column, is_usual_marker);
    if (std::ranges::any_of(column.levels, is_null_word)) {
      empty_null_words(column, is_numeric_or_boolean(column.levels));
    }
  }
}

void settle_missing_like(Table& table, std::size_t column, std::span<const std::string> texts) {
  if (table.missing) return;
  Column& cells = table.columns[column];
  empty_null_words(cells, texts.empty() || is_numeric_or_boolean(texts));
  for (std::size_t level = 0; level < cells.written.size(); ++level) {
    const std::string& text = cells.written[level];
    if (is_null_word(text) && contains(texts, text)) {
      cells.levels[level] = text;
    }
  }
}

std::vector<std::string> markers_in(const Column& column) {
  std::vector<std::string> markers;
  for (std::size_t level = 0; level < column.written.size(); ++level) {
    if (column.written[level] != column.levels[level]) markers.push_back(column.written[level]);
  }
  return markers;
}

void require_cell(const Table& table, std::size_t row, std::size_t column, std::string_view role) {
  const Column& cells = table.columns[column];
  if (!is_missing(cells.cell(row))) return;
  std::string hint = fmt::format("{} needs a value in each row", role);
  if (const std::string& written = cells.cell_as_written(row); !written.empty()) {
    hint += fmt::format(
        ". {} marks a missing cell; if it is a name, list the markers without it in {}, or give {} "
        "''",
        quote(written), option::kMissing, option::kMissing);
  }
  throw InputError(place_of_cell(table, row, column),
                   fmt::format("this row has no {}", quote(cells.name)), hint);
}

std::vector<std::string> missing_remarks(const Table& table) {
  if (table.missing) return {};
  std::vector<std::string> remarks;
  for (const std::string_view word : kNullWords) {
    std::vector<std::string> names;
    for (const Column& column : table.columns) {
      if (contains(markers_in(column), word)) names.push_back(column.name);
    }
    if (names.empty()) continue;
    remarks.push_back(fmt::format("{} is taken as missing in {}", quote(word), list_some(names)));
  }
  return remarks;
}

}  // namespace gramarye
