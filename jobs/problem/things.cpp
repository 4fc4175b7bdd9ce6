#include "jobs/problem/things.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/missing.hpp"
#include "data/things.hpp"
#include "grammar/vectors.hpp"
#include "semantics/crossing.hpp"
#include "semantics/grouping.hpp"

namespace gramarye {
namespace {

/// What rules look for in a column.
struct Sought {
  std::set<std::string> constants;
  /// Whatever another part of a rule gives, which is nearly always things.
  bool things = false;
};

std::map<std::string, Sought> columns_of_things(const Problem& problem) {
  std::map<std::string, Sought> columns;
  for_each_term(problem.grammar, [&](const Expr& term) {
    const Intrinsic called = intrinsic_of(term, *problem.registry);
    if (called != Intrinsic::cells_of && called != Intrinsic::things_with) return;
    const Expr& cells = term.args[1];
    for (const std::string& column : columns_named(term)) {
      Sought& sought = columns[column];
      if (called == Intrinsic::cells_of) continue;
      sought.things = sought.things || cells.op == Op::hole || cells.op == Op::input;
      for (const Value& item : cells.value.items) sought.constants.insert(item.text);
      for (const Expr& item : cells.args) {
        if (cells.op == Op::list && item.op == Op::literal)
          sought.constants.insert(item.value.text);
      }
    }
  });
  return columns;
}

class ThingChecker {
 public:
  ThingChecker(const Table& table, const Things& things) : table_(table), names_(things.texts) {
    names_.resize(things.count);
    exact_.insert(names_.begin(), names_.end());
    for (const std::string& name : names_) keys_.insert(cell_key(name));
  }

  /// A column is either of other things, or of values that the grammar knows.
  void check_own_column(std::size_t column, const Sought& wanted,
                        std::vector<std::string>& warnings) const {
    const std::set<std::string>& sought = wanted.constants;
    const Column& cells = table_.columns[column];
    const auto is_thing = [&](const std::string& cell) { return keys_.contains(cell_key(cell)); };
    const bool of_things = std::ranges::any_of(cells.levels, is_thing);
    for (std::size_t level = 0; level < cells.levels.size(); ++level) {
      const std::string& cell = cells.levels[level];
      if (is_missing(cell) || sought.contains(cell)) continue;
      if (!sought.empty()) {
        warnings.push_back(describe(
            place_of_level(table_, column, level),
            fmt::format("no rule looks for {} in the column {}", quote(cell), quote(cells.name)),
            "they look for " + list_some(std::vector(sought.begin(), sought.end()))));
        return;
      }
      if (wanted.things && !of_things) {
        warnings.push_back(describe(
            place_of_level(table_, column, level),
            fmt::format("no cell of the column {} names a row of this table, so it links nothing",
                        quote(cells.name)),
            "write them as in the column that names the things: " + list_some(names_)));
        return;
      }
      if (of_things && !is_thing(cell)) {
        refuse(table_, column, level, "add a row for it, or list it in --missing if it means none");
      }
    }
  }

  void require_things(const Table& table, std::size_t column) const {
    const std::vector<std::string>& levels = table.columns[column].levels;
    for (std::size_t level = 0; level < levels.size(); ++level) {
      if (is_missing(levels[level]) || exact_.contains(levels[level])) continue;
      refuse(table, column, level, "the things are " + list_some(names_));
    }
  }

 private:
  [[noreturn]] void refuse(const Table& table, std::size_t column, std::size_t level,
                           const std::string& otherwise) const {
    const std::string& cell = table.columns[column].levels[level];
    const std::string nearest = parse_number(cell) ? "" : did_you_mean(cell, names_);
    throw InputError(place_of_level(table, column, level),
                     fmt::format("{} has no row for {}", table_.name, quote(cell)),
                     nearest.empty() ? otherwise : nearest);
  }

  const Table& table_;
  std::vector<std::string> names_;
  std::set<std::string> exact_;
  std::set<std::string> keys_;
};

void check_rows(const ThingChecker& checker, const Table& table, const Reading& reading,
                const Problem& problem) {
  const Objects& objects = problem.data.rows.objects;
  const auto column_of = [&](std::size_t feature) {
    return require_column(table, objects.features[feature].name, "for the rules to read");
  };
  for (const std::uint32_t feature : thing_columns(problem.grammar, *problem.registry)) {
    checker.require_things(table, column_of(feature));
  }
  if (problem.likelihood.info->scope != Scope::crossed) return;
  if (reading.label) checker.require_things(table, *find_column(table, *reading.label));
  const std::vector<bool> read = columns_read(problem.grammar, objects);
  for (std::size_t feature = 0; feature < read.size(); ++feature) {
    if (!read[feature]) continue;
    const std::size_t column = column_of(feature);
    for (std::size_t row = 0; row < table.rows; ++row) {
      require_cell(table, row, column, "with the likelihood `referents`, a column that rules read");
    }
  }
}

/// Under the size principle, a value counts among the things that could be said, labelled or not.
void warn_of_unheard_values(Problem& problem) {
  if (problem.likelihood.info->scope != Scope::crossed || problem.data.examples.empty()) return;
  const Objects& objects = problem.data.rows.objects;
  std::vector<bool> read = columns_read(problem.grammar, objects);
  for (const std::uint32_t own : thing_columns(problem.grammar, *problem.registry))
    read[own] = false;
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (!read[i]) continue;
    const Feature& feature = objects.features[i];
    std::set<std::uint32_t> heard;
    for (const Observation& example : problem.data.examples)
      heard.insert(feature.codes[example.row]);
    const auto unheard = std::ranges::find_if(
        feature.codes, [&](std::uint32_t code) { return !heard.contains(code); });
    if (unheard == feature.codes.end()) continue;
    problem.warnings.push_back(with_hint(
        fmt::format(
            "no labelled row has the {} of row {}, and yet it changes the result: "
            "`referents` counts all that could have been said with it",
            quote(feature.name),
            problem.data.rows.name(static_cast<std::size_t>(unheard - feature.codes.begin()))),
        "to ask about it without that, move the row to --test"));
  }
}

}  // namespace

std::optional<Table> take_table_of_things(const Problem& problem, const Needs& needs,
                                          Tables& tables) {
  const auto names_things = [&](std::size_t function) {
    const std::vector<Primitive>& all = problem.registry->primitives();
    return function < all.size() && (all[function].intrinsic == Intrinsic::thing ||
                                     all[function].intrinsic == Intrinsic::things);
  };
  if (std::ranges::none_of(needs.functions, names_things)) return std::nullopt;
  if (problem.stand_in) return Table{};
  if (!tables.relations) {
    throw InputError(
        fmt::format("{}: the rules speak of things, but there is no table of them", problem.name),
        "pass a table with a row for each, such as a family tree, in --relations FILE");
  }
  std::optional<Table> table = std::exchange(tables.relations, std::nullopt);
  table->missing = tables.data.missing;
  settle_missing(*table);
  return table;
}

void attach_things(const std::optional<Table>& table, const Tables& tables, Problem& problem) {
  const auto columns = columns_of_things(problem);
  if (!table) {
    if (columns.empty() && problem.likelihood.info->scope != Scope::crossed) return;
    throw InputError(
        fmt::format("{}: the rules never say which things they speak of", problem.name),
        "read a column with `thing(x.speaker)`, or list them all with `things()`");
  }
  Data& data = problem.data;
  if (problem.stand_in) {
    data.rows.objects.things = std::make_shared<Things>(Things{{"a", "b", "c"}, 3});
    return;
  }
  Things things = read_things(*table);
  const ThingChecker checker(*table, things);
  append(problem.warnings, table->warnings);
  std::vector<Relation> used;
  for (const auto& [name, sought] : columns) {
    const std::size_t column = require_column(*table, name, "for the rules to read",
                                              "Add it, and leave it empty if it does not apply.");
    checker.check_own_column(column, sought, problem.warnings);
    used.push_back({name, things.columns[column].pairs});
  }
  things.columns = std::move(used);
  data.reading.remarks.push_back(fmt::format("{} in {}, named by {}",
                                             counted(things.count, "thing"), table->name,
                                             quote(table->columns[naming_column(*table)].name)));
  data.rows.objects.things = std::make_shared<Things>(std::move(things));
  check_rows(checker, tables.data, data.reading, problem);
  warn_of_unheard_values(problem);
  if (!data.test) return;
  data.test->objects.things = data.rows.objects.things;
  check_rows(checker, *tables.test, *data.test_reading, problem);
}

}  // namespace gramarye
