#include "data/groups.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/missing.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

/// The group of each of `rows`, numbered in order of appearance.
std::vector<std::uint32_t> number_groups(const Table& table, std::span<const std::size_t> columns,
                                         std::span<const std::uint32_t> rows) {
  std::vector<std::uint32_t> groups(rows.size());
  for (const std::size_t index : columns) {
    const Column& column = table.columns[index];
    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint64_t key = std::uint64_t{groups[i]} << 32U | column.codes[rows[i]];
      const auto [entry, fresh] = numbers.try_emplace(key, numbers.size());
      if (fresh) require_cell(table, rows[i], index, "a column that names scenes or trials");
      groups[i] = entry->second;
    }
  }
  return groups;
}

void renumber_by_value(const Column& column, const ColumnNumbers& numbers,
                       std::vector<Observation>& examples) {
  const auto value = [&](const Observation& example) {
    return *numbers.values[column.codes[example.row]];
  };
  std::ranges::stable_sort(examples, {}, value);
  for (std::size_t i = 0; i < examples.size(); ++i) {
    examples[i].trial =
        i == 0 ? 0 : examples[i - 1].trial + (value(examples[i]) != value(examples[i - 1]));
  }
}

constexpr std::uint32_t kRepeated = kMissing - 1;

/// The row that each level of a column of ids names: kMissing if none, kRepeated if several.
std::vector<std::uint32_t> rows_named(const Rows& rows, const Column& ids) {
  std::unordered_map<std::string, std::size_t> levels;
  for (const std::string& id : ids.levels) levels.emplace(id, levels.size());
  std::vector<std::uint32_t> named(ids.levels.size(), kMissing);
  for (std::uint32_t row = 0; row < rows.objects.rows; ++row) {
    const auto level = levels.find(rows.name(row));
    if (level != levels.end()) {
      named[level->second] = named[level->second] == kMissing ? row : kRepeated;
    }
  }
  return named;
}

}  // namespace

std::vector<std::uint32_t> number_scenes(const Table& table, std::span<const std::size_t> columns) {
  if (columns.empty()) return {};
  std::vector<std::uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return number_groups(table, columns, rows);
}

std::vector<Observation> order_examples(const Table& table, std::span<const std::uint32_t> rows,
                                        std::span<const std::size_t> columns, bool by_number) {
  const std::vector<std::uint32_t> trials = number_groups(table, columns, rows);
  std::vector<Observation> examples(rows.size());
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    examples[i] = {.row = rows[i], .trial = columns.empty() ? i : trials[i]};
  }
  if (by_number && columns.size() == 1) {
    if (const ColumnNumbers numbers = read_numbers(table, columns[0]); !numbers.stray) {
      renumber_by_value(table.columns[columns[0]], numbers, examples);
    }
  }
  if (!columns.empty()) std::ranges::stable_sort(examples, {}, &Observation::trial);
  return examples;
}

void warn_of_restarts(const Table& table, std::span<const std::size_t> columns,
                      std::vector<Observation> examples, std::vector<std::string>& warnings) {
  std::ranges::sort(examples, {}, &Observation::row);
  std::vector<std::uint32_t> first_row(examples.size(), kMissing);
  std::optional<Observation> merged;
  std::size_t rises = 0;
  std::size_t falls = 0;
  bool always_to_start = true;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const std::uint32_t trial = examples[i].trial;
    if (first_row[trial] == kMissing) {
      first_row[trial] = examples[i].row;
    } else if (!merged && trial != examples[i - 1].trial) {
      merged = examples[i];
    }
    if (i == 0 || trial == examples[i - 1].trial) continue;
    const bool fell = trial < examples[i - 1].trial;
    ++(fell ? falls : rises);
    always_to_start = always_to_start && (!fell || trial == 0);
  }
  // Rows that are merely out of order fall about as often as they rise.
  if (!merged || !(always_to_start || 2 * falls < rises)) return;
  warnings.push_back(describe(
      place_of_cell(table, merged->row, columns.back()),
      fmt::format("the {} counter starts again, so this row arrives together with {} {}",
                  option::kTrial, table.lines.empty() ? "row" : "line",
                  table.line(first_row[merged->trial])),
      fmt::format(
          "if they are different trials, name the column of blocks or participants in {} too",
          option::kTrial)));
}

void attach_relations(const Table& relations, Data& data, bool rows_left_out) {
  const auto column = [&](std::string_view name) {
    return require_column(relations, name, "in the table of relations",
                          "It needs `relation`, `from` and `to`.");
  };
  const std::size_t kind = column("relation");
  const std::array ends = {column("from"), column("to")};
  const Column& kinds = relations.columns[kind];
  if (const auto blank = std::ranges::find(kinds.levels, ""); blank != kinds.levels.end()) {
    throw InputError(
        place_of_level(relations, kind, static_cast<std::size_t>(blank - kinds.levels.begin())),
        "this pair names no relation");
  }

  std::vector<bool> placed(relations.rows);
  for (Rows* rows : {&data.rows, data.test ? &*data.test : nullptr}) {
    if (rows == nullptr) continue;
    for (const std::string& name : kinds.levels) rows->objects.relations.push_back({.name = name});
    const std::array named = {rows_named(*rows, relations.columns[ends[0]]),
                              rows_named(*rows, relations.columns[ends[1]])};
    for (std::size_t pair = 0; pair < relations.rows; ++pair) {
      const auto end = [&](std::size_t i) {
        const std::uint32_t row = named[i][relations.columns[ends[i]].codes[pair]];
        if (row != kRepeated) return row;
        throw InputError(place_of_cell(relations, pair, ends[i]), "several rows have this id",
                         "give each related object an id of its own");
      };
      const std::pair related{end(0), end(1)};
      if (related.first != kMissing && related.second != kMissing) {
        rows->objects.relations[kinds.codes[pair]].pairs.push_back(related);
        placed[pair] = true;
      } else if (!placed[pair] && !rows_left_out && rows == &data.predicted()) {
        const std::size_t absent = ends[related.first == kMissing ? 0 : 1];
        const std::string& id = relations.columns[absent].cell(pair);
        throw InputError(place_of_cell(relations, pair, absent),
                         fmt::format("no row has the id {}{}", quote(id),
                                     data.test ? " in the table of this pair's other end" : ""),
                         did_you_mean(id, rows->ids.levels));
      }
    }
  }
  if (const auto lost = std::count(placed.begin(), placed.end(), false); lost > 0) {
    data.reading.remarks.push_back(fmt::format("{} of the relations' pairs match no rows", lost));
  }
}

}  // namespace gramarye
