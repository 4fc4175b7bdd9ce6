#include "jobs/results/csv.hpp"

#include <ostream>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

/// A lone sign is text to a spreadsheet, and a signed number is a number.
bool looks_like_formula(std::string_view cell) {
  const std::size_t start = cell.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos || cell == "+" || cell == "-") return false;
  return starts_with_formula_sign(cell.substr(start)) && !parse_number(cell);
}

/// Every separator that a reader might guess at is quoted, not only the comma.
std::string field(std::string_view cell) {
  std::string text(cell);
  // Between two apostrophes it would read back as a quotation; a space keeps it text as well.
  if (looks_like_formula(cell)) text.insert(0, cell.ends_with('\'') ? " " : "'");
  if (text.find_first_of(",;|\" \t\r\n#") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

struct FieldOf {
  std::string operator()(std::monostate /*null*/) const { return {}; }
  std::string operator()(bool truth) const { return truth ? "TRUE" : "FALSE"; }
  std::string operator()(std::int64_t whole) const { return std::to_string(whole); }
  std::string operator()(double number) const { return fmt::to_string(number); }
  std::string operator()(const std::string& text) const { return field(text); }
};

template <class Field>
void write_row(std::ostream& out, std::size_t width, const Field& field_at) {
  std::string line;
  for (std::size_t i = 0; i < width; ++i) line.append(i > 0 ? "," : "").append(field_at(i));
  // Readers skip a row with nothing in it.
  if (line.size() + 1 == width) line.insert(0, "NA");
  out << line << '\n';
}

}  // namespace

void write_csv_row(std::ostream& out, std::span<const FrameCell> row) {
  write_row(out, row.size(), [&](std::size_t i) { return std::visit(FieldOf(), row[i]); });
}

void write_csv(std::ostream& out, const ResultFrame& frame) {
  if (frame.columns.empty()) return;
  write_row(out, frame.columns.size(), [&](std::size_t i) { return field(frame.columns[i]); });
  for (const std::vector<FrameCell>& row : frame.rows) write_csv_row(out, row);
}

}  // namespace gramarye
