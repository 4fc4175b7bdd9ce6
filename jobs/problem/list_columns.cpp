#include "jobs/problem/list_columns.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/list_cells.hpp"
#include "grammar/vectors.hpp"
#include "semantics/lists/list_functions.hpp"

namespace gramarye {
namespace {

/// Returns the level of an empty cell, if there is one.
std::optional<std::size_t> check_column(const Table& table, std::size_t column, Kind items,
                                        const ProgramLimits& limits) {
  std::optional<std::size_t> empty;
  for (std::size_t level = 0; level < table.columns[column].levels.size(); ++level) {
    if (is_missing(table.columns[column].levels[level])) {
      empty = level;
    } else {
      require_list(table, column, level, items, limits.length);
    }
  }
  return empty;
}

}  // namespace

std::vector<std::pair<std::uint32_t, Kind>> list_columns(const Problem& problem) {
  std::vector<std::pair<std::uint32_t, Kind>> columns;
  for_each_term(problem.grammar, [&](const Expr& term) {
    if (const std::optional<Kind> items = reads_list_column(term, *problem.registry)) {
      append_new(columns, std::array{std::pair(term.args[0].index, *items)});
    }
  });
  return columns;
}

void check_list_cells(Problem& problem, const Table& table, Reading& reading) {
  const Grammar& grammar = problem.grammar;
  for (const auto& [feature, items] : list_columns(problem)) {
    const std::string& name = problem.data.rows.objects.features[feature].name;
    const std::size_t column = require_column(table, name, "to read lists from", "");
    reading.remarks.push_back(
        fmt::format("each {} is a {}", quote(name), to_string(Type{items, 1})));
    if (const auto empty = check_column(table, column, items, grammar.limits)) {
      problem.warnings.push_back(describe(
          place_of_level(table, column, *empty),
          fmt::format("this cell of {} is missing, so whatever reads it is undefined", quote(name)),
          "write [] for a list with no items"));
    }
  }
  const Type& rule = grammar.nonterminals[kStart].type;
  if (problem.likelihood.info->output->label_type(rule).depth == 0 || !reading.label) return;
  check_column(table, require_column(table, *reading.label, "to read lists from", ""), rule.kind,
               grammar.limits);
}

}  // namespace gramarye
