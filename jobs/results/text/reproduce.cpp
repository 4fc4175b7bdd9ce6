// Figures are left to the report: each has a table with the same numbers.
#include "jobs/reproduce/reproduce.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "jobs/results/text/parts.hpp"

namespace gramarye {
namespace {

void add_paragraph(Lines& lines, const std::string& text) {
  constexpr std::size_t kWidth = 96;
  std::istringstream words(text);
  lines.emplace_back();
  for (std::string word; words >> word;) {
    if (lines.back().size() + word.size() >= kWidth) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
}

/// Whole numbers need no decimals, and a column of tiny ones needs more.
int decimals_of(const Exhibit::Sheet& sheet, std::size_t column) {
  bool whole = true;
  double largest = 0;
  for (const auto& row : sheet.rows) {
    const double* number = std::get_if<double>(&row[column]);
    if (number == nullptr || std::isnan(*number)) continue;
    whole = whole && *number == std::round(*number);
    largest = std::max(largest, *number);
  }
  return whole ? 0 : std::max(3, static_cast<int>(-std::floor(std::log10(largest))));
}

Lines sheet_lines(const Exhibit::Sheet& sheet) {
  std::string alignments;
  std::vector<Lines> rows(sheet.rows.size());
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    alignments += std::holds_alternative<double>(sheet.rows[0][column]) ? 'r' : 'l';
    const int decimals = decimals_of(sheet, column);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Exhibit::Cell& cell = sheet.rows[row][column];
      const double* number = std::get_if<double>(&cell);
      rows[row].push_back(number == nullptr     ? std::get<std::string>(cell)
                          : std::isnan(*number) ? ""
                                                : fmt::format("{:.{}f}", *number, decimals));
    }
  }
  Grid grid(alignments);
  grid.add(sheet.columns);
  for (Lines& row : rows) grid.add(std::move(row));
  return titled(sheet.title, grid.lines());
}

Lines command_lines(const Exhibit& exhibit) {
  constexpr std::size_t kMostShown = 4;
  Lines commands = exhibit.commands;
  if (commands.size() <= kMostShown) return titled("From", commands);
  commands.resize(2);
  return titled(fmt::format("From (2 of {}; --json has all)", exhibit.commands.size()), commands);
}

}  // namespace

std::string to_text(const ReproduceResult& result) {
  std::vector<Lines> sections(1);
  add_paragraph(sections[0],
                "Goodman, Tenenbaum, Feldman & Griffiths (2008), three ways: as published; by the "
                "estimator that its tables follow, which renormalises the formulas met in a run of "
                "30,000 steps and is biased; and under the true posterior. s.e. is the Monte Carlo "
                "standard error.");
  sections[0].push_back(fmt::format("Seed {}, {:.1f} s.", result.request.seed, result.seconds));
  for (const Exhibit& exhibit : result.exhibits) {
    Lines heading = {fmt::format("== {} [{}]", exhibit.title, exhibit.name)};
    for (const std::string& note : exhibit.notes) add_paragraph(heading, note);
    sections.push_back(std::move(heading));
    for (const Exhibit::Sheet& sheet : exhibit.tables) sections.push_back(sheet_lines(sheet));
    sections.push_back(command_lines(exhibit));
  }
  return join_sections(sections);
}

}  // namespace gramarye
