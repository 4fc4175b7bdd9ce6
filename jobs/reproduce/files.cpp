// The files are our own and have no quoted cells, so splitting them needs no CSV reader.
#include "jobs/reproduce/files.hpp"

#include <limits>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye::paper {

std::string path_of(std::string_view name) {
  return fmt::format("examples/goodman_2008/{}.csv", name);
}

Table load_table(const std::string& path) {
  std::vector<std::vector<std::string>> records;
  for (const std::string& line : split_text(file_text(path), '\n')) {
    if (!line.empty()) records.push_back(split_text(line, ','));
  }
  const std::vector<std::string>& header = records.at(0);
  Table table{.name = path, .rows = records.size() - 1};
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::vector<std::string> cells;
    for (const auto& record : std::span(records).subspan(1)) cells.push_back(record.at(column));
    table.columns.push_back(make_column(header[column], cells));
  }
  return table;
}

std::vector<std::string> printed_texts(std::string_view name, std::string_view column,
                                       std::string_view key) {
  const Table table = load_table(path_of(name));
  const Column& wanted = table.columns[require_column(table, column, "of printed figures")];
  std::vector<std::string> cells;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (key.empty() || table.columns[0].cell(row) == key) cells.push_back(wanted.cell(row));
  }
  return cells;
}

std::vector<double> printed_numbers(std::string_view name, std::string_view column,
                                    std::string_view key) {
  std::vector<double> numbers;
  for (const std::string& cell : printed_texts(name, column, key)) {
    numbers.push_back(parse_number(cell).value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return numbers;
}

double quoted(std::string_view quantity) {
  return printed_numbers("quoted", "value", quantity).at(0);
}

}  // namespace gramarye::paper
