#include "data/reshape.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/dataset.hpp"
#include "data/missing.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

std::vector<std::size_t> matching_levels(const Table& table, const Column& column,
                                         const std::string& value) {
  const bool any_gap = value.empty() || (!table.missing && is_usual_marker(value));
  const std::vector<std::string>& cells = column.levels_as_written();
  // Letter case counts only where the column holds the very text asked for.
  const bool verbatim = !parse_number(value) && contains(cells, value);
  const std::string key = cell_key(value);
  std::vector<std::size_t> levels;
  for (std::size_t level = 0; level < column.levels.size(); ++level) {
    const std::string& cell = cells[level];
    if (any_gap ? is_missing(column.levels[level])
                : (verbatim ? cell == value : cell_key(cell) == key)) {
      levels.push_back(level);
    }
  }
  return levels;
}

struct LevelFilter {
  bool any = true;
  std::vector<std::size_t> wanted;
  std::vector<std::size_t> refused;
};

std::vector<bool> allowed_levels(const Column& column, const LevelFilter& filter) {
  std::vector<bool> allowed(column.levels.size(), filter.any);
  for (const std::size_t level : filter.wanted) allowed[level] = true;
  for (const std::size_t level : filter.refused) allowed[level] = false;
  return allowed;
}

void keep_cells(Column& column, std::span<const std::uint32_t> rows) {
  Column kept{.name = column.name};
  std::vector<std::uint32_t> renumbered(column.levels.size(), kMissing);
  kept.codes.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    std::uint32_t& code = renumbered[column.codes[row]];
    if (code == kMissing) {
      code = static_cast<std::uint32_t>(kept.levels.size());
      kept.levels.push_back(column.cell(row));
      if (!column.written.empty()) kept.written.push_back(column.cell_as_written(row));
    }
    kept.codes.push_back(code);
  }
  column = std::move(kept);
}

}  // namespace

Condition parse_condition(const std::string& text, std::string_view option) {
  const std::size_t at = text.find('=');
  if (at == std::string::npos || at == 0) {
    throw InputError(fmt::format("{} {} is not a condition", option, quote(text)),
                     "write COLUMN=VALUE or COLUMN!=VALUE");
  }
  const bool equal = text[at - 1] != '!';
  const std::size_t value = std::min(text.find_first_not_of("= ", at), text.size());
  std::string column = text.substr(0, equal ? at : at - 1);
  column.erase(column.find_last_not_of(' ') + 1);
  return {std::move(column), text.substr(value), equal};
}

std::vector<std::uint32_t> rows_meeting(const Table& table, std::span<const Condition> conditions,
                                        std::string_view option,
                                        std::vector<std::string>& warnings) {
  std::map<std::size_t, LevelFilter> filters;
  for (const Condition& condition : conditions) {
    const std::size_t index = column_for(table, condition.column, option);
    const Column& column = table.columns[index];
    const auto levels = matching_levels(table, column, condition.value);
    if (levels.empty()) {
      const std::string what = fmt::format("{}: no row has {} in column {}", table.name,
                                           quote(condition.value), quote(column.name));
      std::string hint = did_you_mean(condition.value, column.levels_as_written());
      if (hint.empty()) hint = "it holds " + list_some(column.levels_as_written());
      const bool selects = option == option::kWhere;
      if (selects && condition.equal) throw InputError(what, hint);
      warnings.push_back(with_hint(selects ? fmt::format("{}, so {} leaves none out", what, option)
                                           : fmt::format("{}, which {} names", what, option),
                                   hint));
    }
    if (condition.equal) filters[index].any = false;
    auto& list = condition.equal ? filters[index].wanted : filters[index].refused;
    append(list, levels);
  }

  std::vector<std::uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  for (const auto& [index, filter] : filters) {
    const Column& column = table.columns[index];
    const std::vector<bool> allowed = allowed_levels(column, filter);
    std::erase_if(rows, [&](std::uint32_t row) { return !allowed[column.codes[row]]; });
  }
  return rows;
}

std::vector<std::uint32_t> select_rows(Table& table, std::span<const Condition> conditions,
                                       std::vector<std::string>& warnings) {
  std::vector<std::uint32_t> rows = rows_meeting(table, conditions, option::kWhere, warnings);
  if (rows.size() == table.rows) return rows;
  if (rows.empty())
    throw InputError(fmt::format("{}: no row meets every {}", table.name, option::kWhere));

  table.remarks.push_back(
      fmt::format("{} left out {}", option::kWhere, counted(table.rows - rows.size(), "row")));
  keep_rows(table, rows);
  return rows;
}

void keep_rows(Table& table, std::span<const std::uint32_t> rows) {
  for (Column& column : table.columns) keep_cells(column, rows);
  if (!table.lines.empty()) {
    table.lines = transformed(rows, [&](std::uint32_t row) { return table.lines[row]; });
  }
  table.rows = rows.size();
}

void empty_uncounted(Column& column, std::span<const std::uint32_t> repeats) {
  const auto empty = static_cast<std::uint32_t>(column.levels.size());
  column.levels.emplace_back();
  if (!column.written.empty()) column.written.emplace_back();
  std::vector<std::uint32_t> rows(repeats.size());
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    rows[row] = row;
    if (repeats[row] == 0) column.codes[row] = empty;
  }
  keep_cells(column, rows);
}

}  // namespace gramarye
