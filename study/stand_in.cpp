#include "study/stand_in.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gramarye {
namespace {

constexpr std::size_t kRows = 16;

template <class Cell>
void add_column(Table& table, const std::string& name, Cell cell) {
  if (std::ranges::find(table.columns, name, &Column::name) != table.columns.end()) return;
  std::vector<std::string> cells(kRows);
  for (std::size_t row = 0; row < kRows; ++row) cells[row] = fmt::to_string(cell(row));
  table.columns.push_back(make_column(name, cells));
}

std::string made_up_cell(Kind kind, std::size_t row) {
  switch (kind) {
    case Kind::boolean:
      return row % 2 == 0 ? "false" : "true";
    case Kind::text:
      return {static_cast<char>('a' + row % 3)};
    case Kind::real:
      return fmt::format("{}.5", row % 5);
    default:
      return std::to_string(row % 8 + 1);
  }
}

}  // namespace

Tables make_stand_in(const Needs& needs, DataOptions& options) {
  options = {.max_thresholds = options.max_thresholds};
  Table table{.name = "a made-up table", .rows = kRows};
  for (const Needs::Column& column : needs.columns) {
    add_column(table, column.name,
               [&](std::size_t row) { return made_up_cell(column.type.kind, row); });
  }
  for (std::size_t bit = 0; needs.categorical && bit < 4; ++bit) {
    add_column(table, fmt::format("f{}", bit + 1),
               [&](std::size_t row) { return row >> bit & 1U; });
  }
  for (std::size_t i = 0; needs.numeric && i < (needs.categorical ? 1U : 2U); ++i) {
    add_column(table, fmt::format("n{}", i + 1),
               [&](std::size_t row) { return made_up_cell(Kind::real, row); });
  }
  if (needs.scenes) {
    options.context = {"made-up scene"};
    add_column(table, options.context[0], [](std::size_t row) { return row / 4; });
  }
  return {.data = std::move(table)};
}

}  // namespace gramarye
