#include "jobs/infer/input_column.hpp"

#include <set>

#include <fmt/format.h>

#include "data/list_cells.hpp"
#include "grammar/lexicon.hpp"
#include "jobs/problem/list_columns.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostJoined = 3;

/// One column of text, as in "speaker, word".
Feature joined(const Objects& objects, const std::set<std::uint32_t>& columns) {
  std::vector<std::string> cells(objects.rows);
  Feature whole{.type = {Kind::text}, .categorical = true};
  for (const std::uint32_t column : columns) {
    const Feature& feature = objects.features[column];
    const std::string_view comma = column == *columns.begin() ? "" : ", ";
    whole.name.append(comma).append(feature.name);
    for (std::size_t row = 0; row < objects.rows; ++row) {
      const std::uint32_t code = feature.codes[row];
      cells[row] += comma;
      if (code == kMissing) continue;
      cells[row] += feature.type.kind == Kind::text ? feature.texts[code]
                                                    : fmt::format("{}", feature.numbers[code]);
    }
  }
  const std::set<std::string> levels(cells.begin(), cells.end());
  whole.texts.assign(levels.begin(), levels.end());
  for (const std::string& cell : cells) {
    whole.codes.push_back(std::ranges::lower_bound(whole.texts, cell) - whole.texts.begin());
  }
  return whole;
}

}  // namespace

std::optional<Feature> input_column(const Problem& problem, const Derivation& best_rule) {
  const std::vector<Production>& productions = problem.grammar.productions;
  std::set<std::uint32_t> columns;
  const auto add = [&](const Production& production) {
    columns.insert(production.features.begin(), production.features.end());
  };
  for (const Production& production : productions) add(production);
  if (columns.size() > 1 && problem.output->name() == number_output().name()) {
    columns.clear();
    for (const ProductionId id : best_rule) add(productions[id]);
  }
  if (has_words(problem.grammar) && columns.size() > 1 && columns.size() <= kMostJoined) {
    return joined(problem.data.predicted().objects, columns);
  }
  if (columns.size() != 1) return std::nullopt;
  Feature input = problem.data.predicted().objects.features[*columns.begin()];
  for (const auto& [column, items] : list_columns(problem)) {
    if (!columns.contains(column)) continue;
    for (std::string& text : input.texts) {
      const ListCell cell = parse_list(text, items);
      if (cell.fault.empty()) text = to_cell(cell.list);
    }
  }
  return input;
}

}  // namespace gramarye
