#include "data/table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// Finds the cells of a line one after another, which steps over quotes and padding.
Place place_among(const Table& table, std::size_t line, std::span<const std::string_view> cells,
                  std::size_t wanted) {
  const std::string text = line <= table.head.size()
                               ? table.head[line - 1]
                               : fmt::to_string(fmt::join(cells, std::string(1, table.separator)));
  std::size_t from = 0;
  for (std::size_t i = 0; i < wanted; ++i) {
    if (const std::size_t at = text.find(cells[i], from); at != std::string::npos) {
      from = std::min(text.find(table.separator, at + cells[i].size()), text.size() - 1) + 1;
    }
  }
  const std::size_t at = text.find(cells[wanted], from);
  return place_in_line(table.name, line, text, at == std::string::npos ? 0 : at,
                       cells[wanted].size());
}

}  // namespace

std::size_t Column::first_row(std::size_t level) const {
  return static_cast<std::size_t>(std::ranges::find(codes, level) - codes.begin());
}

std::vector<std::size_t> Column::counts() const {
  std::vector<std::size_t> tally(levels.size());
  for (const std::uint32_t code : codes) ++tally[code];
  return tally;
}

Column make_column(std::string name, std::span<const std::string> cells) {
  Column column{.name = std::move(name)};
  std::map<std::string_view, std::uint32_t> known;
  for (const std::string& cell : cells) {
    const auto [entry, fresh] = known.try_emplace(cell, known.size());
    if (fresh) column.levels.push_back(cell);
    column.codes.push_back(entry->second);
  }
  return column;
}

void spell_blank_texts(Table& table) {
  std::map<std::uint32_t, std::vector<std::string>> changed;
  for (const auto& [index, row] : std::exchange(table.blank_texts, {})) {
    const Column& column = table.columns[index];
    std::vector<std::string>& cells = changed[index];
    for (std::size_t at = cells.size(); at < table.rows; ++at) cells.push_back(column.cell(at));
    cells[row] = kEmptyText;
  }
  for (const auto& [index, cells] : changed) {
    table.columns[index] = make_column(table.columns[index].name, cells);
  }
}

std::optional<std::size_t> find_column(const Table& table, std::string_view name) {
  const std::string folded = fold_case(name);
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].name == name) return i;
    if (fold_case(table.columns[i].name) == folded) alike.push_back(i);
  }
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

std::size_t require_column(const Table& table, std::string_view name, std::string_view wanted,
                           std::string_view hint) {
  if (const auto found = find_column(table, name)) return *found;
  std::vector<std::string> names;
  std::size_t numbers = 0;
  for (const Column& column : table.columns) {
    if (!column.name.empty()) names.push_back(column.name);
    if (parse_number(column.name)) ++numbers;
  }
  std::string advice = did_you_mean(name, names);
  if (advice.empty()) advice = fmt::format("the columns are {}.", list_some(names));
  if (!hint.empty()) advice += fmt::format(" {}", hint);
  if (table.header_line > 0 && 2 * numbers >= names.size()) {
    advice +=
        fmt::format(" If this line is data and the file has no header, name the columns with {}.",
                    option::kColumns);
  }
  const std::string what = fmt::format("there is no column {} {}", quote(name), wanted);
  if (table.header_line == 0 || table.header_line > table.head.size()) {
    throw InputError(fmt::format("{}: {}", table.name, what), advice);
  }
  throw InputError(place_in_line(table.name, table.header_line, table.head[table.header_line - 1]),
                   what, advice);
}

std::size_t column_for(const Table& table, std::string_view name, std::string_view option) {
  return require_column(table, name, fmt::format("for {}", option));
}

std::vector<std::size_t> columns_for(const Table& table, std::span<const std::string> names,
                                     std::string_view option) {
  return transformed(names, [&](const auto& name) { return column_for(table, name, option); });
}

Place place_in_line(const std::string& file, std::size_t line, std::string_view text,
                    std::size_t offset, std::size_t length) {
  Source source{file, std::string(line - 1, '\n').append(text)};
  return {std::make_shared<const Source>(std::move(source)),
          line - 1 + std::min(offset, text.size()), length};
}

Place place_of_cell(const Table& table, std::size_t row, std::size_t column) {
  const auto cell = [&](const Column& each) { return std::string_view(each.cell_as_written(row)); };
  return place_among(table, table.line(row), transformed(table.columns, cell), column);
}

Place place_of_level(const Table& table, std::size_t column, std::size_t level) {
  return place_of_cell(table, table.columns[column].first_row(level), column);
}

std::string list_some(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 12);
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) list += (i > 0 ? ", " : "") + quote(names[i]);
  if (shown < names.size()) list += fmt::format(" and {} more", names.size() - shown);
  return list;
}

}  // namespace gramarye
