#include "data/stray_labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

/// The negative labels in order of appearance. Spellings of one label count together.
struct Negatives {
  std::vector<std::string> names;
  std::vector<std::size_t> counts;
  /// For each level of the column, its place in `names` if it is negative.
  std::vector<std::optional<std::size_t>> of_level;
};

Negatives count_negatives(const Column& column, const std::vector<double>& codes) {
  Negatives negatives{.of_level = std::vector<std::optional<std::size_t>>(column.levels.size())};
  std::map<std::string, std::size_t> known;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] != 0) continue;
    std::optional<std::size_t>& index = negatives.of_level[column.codes[row]];
    if (!index) index = known.try_emplace(cell_key(column.cell(row)), known.size()).first->second;
    if (*index == negatives.names.size()) {
      negatives.names.push_back(column.cell(row));
      negatives.counts.push_back(0);
    }
    ++negatives.counts[*index];
  }
  return negatives;
}

/// The rows at either end, up to the first common label, whose labels occur nowhere else.
std::set<std::size_t> edge_rows(const Column& column, const std::vector<double>& codes,
                                const Negatives& negatives) {
  constexpr std::size_t kEdgeRows = 5;
  constexpr std::size_t kMostOfRareLabel = 2;
  std::map<std::size_t, std::set<std::size_t>> rows_of_label;
  for (const bool top : {true, false}) {
    for (std::size_t depth = 0; depth < std::min(kEdgeRows, codes.size()); ++depth) {
      const std::size_t row = top ? depth : codes.size() - 1 - depth;
      if (std::isnan(codes[row])) continue;
      const auto label = negatives.of_level[column.codes[row]];
      if (!label || negatives.counts[*label] > kMostOfRareLabel) break;
      rows_of_label[*label].insert(row);
    }
  }
  std::set<std::size_t> rows;
  for (auto& [label, its_rows] : rows_of_label) {
    if (its_rows.size() == negatives.counts[label]) rows.merge(its_rows);
  }
  return rows;
}

bool has_three_labels(const Column& column) {
  std::set<std::string> labels;
  return std::ranges::any_of(column.levels, [&](const std::string& level) {
    if (!is_missing(level)) labels.insert(cell_key(level));
    return labels.size() == 3;
  });
}

void warn_of_header_labels(const LabelColumn& source, std::vector<std::string>& warnings) {
  const Table& table = *source.table;
  const Column& column = table.columns[*source.column];
  std::set<std::string> names;
  for (const Column& each : table.columns) {
    if (!each.name.empty() && !parse_number(each.name)) names.insert(fold_case(each.name));
  }
  for (std::size_t level = 0; level < column.levels.size(); ++level) {
    if (!names.contains(fold_case(column.levels[level]))) continue;
    const std::size_t row = column.first_row(level);
    std::set<std::string> named;
    for (const Column& each : table.columns) {
      if (std::string cell = fold_case(each.cell(row)); names.contains(cell)) {
        named.insert(std::move(cell));
      }
    }
    if (named.size() < 2 || 2 * named.size() <= names.size()) continue;
    warnings.push_back(describe(place_of_cell(table, row, *source.column),
                                "this row looks like another header, but is read as an example",
                                "give every part of the file the same columns, in the same order"));
    return;
  }
}

void warn_of_null_label(const LabelColumn& source, std::vector<std::string>& warnings) {
  if (source.table->missing) return;
  const Column& column = source.table->columns[*source.column];
  const auto null = std::ranges::find(column.levels, "null");
  if (null == column.levels.end()) return;
  const auto level = static_cast<std::size_t>(null - column.levels.begin());
  warnings.push_back(
      describe(place_of_level(*source.table, *source.column, level),
               "`null` is read as a label like any other",
               fmt::format("if such rows have no label, name it in {}, as in {} null,NA",
                           option::kMissing, option::kMissing)));
}

}  // namespace

std::optional<std::string> negatives_remark(const LabelColumn& source,
                                            const std::vector<double>& codes) {
  constexpr std::size_t kMostShown = 12;
  if (!source.column) return std::nullopt;
  const Negatives negatives = count_negatives(source.table->columns[*source.column], codes);
  const std::size_t count = negatives.names.size();
  if (count == 0) return std::nullopt;
  std::vector<std::string> parts;
  parts.reserve(kMostShown);
  for (std::size_t i = 0; i < std::min(count, kMostShown); ++i) {
    parts.push_back(fmt::format("{} ({})", quote(negatives.names[i]), negatives.counts[i]));
  }
  return fmt::format("counted as negative: {}{}", fmt::join(parts, ", "),
                     count > kMostShown ? fmt::format(" and {} more", count - kMostShown) : "");
}

void warn_of_edge_labels(const LabelColumn& source, const std::vector<double>& codes,
                         std::vector<std::string>& warnings) {
  if (!source.column) return;
  const Table& table = *source.table;
  const Column& column = table.columns[*source.column];
  const Negatives negatives = count_negatives(column, codes);
  const std::set<std::size_t> rows = edge_rows(column, codes, negatives);
  // In a small table every label is rare, and a sorted one has its only negative label at one end.
  const std::size_t rarity = negatives.names.size() == 1 ? 10 : 2;
  const auto labelled = std::ranges::count_if(codes, [](double code) { return code >= 0; });
  if (rows.empty() || std::cmp_greater_equal(rarity * rows.size(), labelled)) return;

  std::vector<std::size_t> lines;
  std::vector<std::string> labels;
  for (const std::size_t row : rows) {
    lines.push_back(table.line(row));
    if (std::ranges::count(labels, column.cell(row)) == 0) labels.push_back(column.cell(row));
  }
  const bool several = rows.size() > 1;
  const std::string advice =
      table.lines.empty() ? "remove it"
                          : fmt::format("add {} {}", option::kSkipLines, fmt::join(lines, ","));
  warnings.push_back(
      describe(place_of_cell(table, *rows.begin(), *source.column),
               fmt::format("{}{} {} count{} as negative, but no other row has the label {}",
                           table.lines.empty() ? "row" : "line", several ? "s" : "",
                           fmt::join(lines, ", "), several ? "" : "s", list_some(labels)),
               "if this is a heading or a footer, " + advice));
}

void warn_of_false_labels(const LabelColumn& source, std::vector<std::string>& warnings) {
  // Of two labels, either may be anything: a ticked box is often written as its column's name.
  if (!source.column || !has_three_labels(source.table->columns[*source.column])) return;
  warn_of_header_labels(source, warnings);
  warn_of_null_label(source, warnings);
}

}  // namespace gramarye
