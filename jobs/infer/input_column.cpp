#include "jobs/infer/input_column.hpp"

#include <set>

#include "data/list_cells.hpp"
#include "jobs/problem/list_columns.hpp"

namespace gramarye {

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
