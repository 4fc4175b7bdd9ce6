#include "data/things.hpp"

#include <map>

#include "data/cells.hpp"
#include "data/missing.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

std::size_t naming_column(const Table& table) {
  return find_column(table, "id")
      .value_or(table.columns.size() > 1 && table.columns[0].name.empty() ? 1 : 0);
}

Things read_things(const Table& table) {
  Things things;
  std::map<std::string, std::uint32_t> positions;
  const auto position_of = [&](const std::string& text) {
    const auto [entry, fresh] = positions.try_emplace(text, things.texts.size());
    if (fresh) things.texts.push_back(text);
    return entry->second;
  };
  const std::size_t names = naming_column(table);
  std::vector<std::uint32_t> thing_of_row;
  std::map<std::string, std::uint32_t> by_key;
  for (std::size_t row = 0; row < table.rows; ++row) {
    require_cell(table, row, names,
                 "the column that names the things, which is `id` or else the first,");
    const std::string& name = table.columns[names].cell(row);
    thing_of_row.push_back(position_of(name));
    by_key.emplace(cell_key(name), thing_of_row.back());
  }
  things.count = things.texts.size();
  for (const Column& column : table.columns) {
    const auto cells = transformed(column.levels, [&](const std::string& text) {
      if (is_missing(text)) return kMissing;
      const auto thing = by_key.find(cell_key(text));
      return positions.contains(text) || thing == by_key.end() ? position_of(text) : thing->second;
    });
    Relation& pairs = things.columns.emplace_back(Relation{column.name});
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::uint32_t cell = cells[column.codes[row]];
      if (cell != kMissing) pairs.pairs.emplace_back(thing_of_row[row], cell);
    }
  }
  return things;
}

}  // namespace gramarye
