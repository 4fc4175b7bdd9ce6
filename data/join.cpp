#include "data/join.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/missing.hpp"
#include "data/reshape.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

constexpr std::uint32_t kAnything = kMissing;
constexpr std::uint32_t kNothing = kMissing - 1;

/// A column of both tables. Levels that agree have equal keys.
struct SharedColumn {
  std::size_t own;
  std::size_t other;
  std::vector<std::uint32_t> own_keys;
  std::vector<std::uint32_t> other_keys;
};

/// As in a row filter, letter case counts only where the other table holds the very text.
void assign_keys(const Column& own, const Column& other, SharedColumn& shared) {
  const auto spelling = [](const std::string& cell) {
    return parse_number_either_mark(cell) ? cell_key(cell) : cell;
  };
  std::map<std::string, std::uint32_t> exact;
  std::map<std::string, std::uint32_t> folded;
  for (const std::string& cell : other.levels) {
    const std::uint32_t key = exact.try_emplace(spelling(cell), exact.size()).first->second;
    shared.other_keys.push_back(key);
    const auto entry = folded.try_emplace(cell_key(cell), key).first;
    if (entry->second != key) entry->second = kNothing;
  }
  for (const std::string& cell : own.levels) {
    std::uint32_t key = kNothing;
    if (const auto alike = folded.find(cell_key(cell)); alike != folded.end()) key = alike->second;
    if (const auto same = exact.find(spelling(cell)); same != exact.end()) key = same->second;
    shared.own_keys.push_back(is_missing(cell) ? kAnything : key);
  }
}

struct Match {
  std::optional<std::size_t> first;
  std::optional<std::size_t> second;
};

class Joiner {
 public:
  Joiner(const Table& table, const Table& other) : table_(table), other_(other) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < other.columns.size(); ++i) {
      const Column& column = other.columns[i];
      if (column.name.empty()) continue;
      names.push_back(column.name);
      if (const auto own = find_column(table, column.name)) {
        assign_keys(table.columns[*own], column, shared.emplace_back(SharedColumn{*own, i}));
      } else {
        added.push_back(i);
      }
    }
    if (!shared.empty()) return;
    throw InputError(
        fmt::format("{}: {} and {} share no column", option::kJoin, table.name, other.name),
        fmt::format("give the column that links them one name in both; {} has {}", other.name,
                    list_some(names)));
  }

  Match match(std::size_t row) {
    Keys keys;
    std::vector<bool> known;
    for (const SharedColumn& column : shared) {
      const std::uint32_t key = column.own_keys[table_.columns[column.own].codes[row]];
      known.push_back(key != kAnything);
      if (known.back()) keys.push_back(key);
    }
    const Index& index = index_on(known);
    const auto found = index.find(keys);
    return found == index.end() ? Match{} : found->second;
  }

  [[noreturn]] void refuse(std::size_t row, const Match& match) const {
    std::vector<std::string> cells;
    for (const SharedColumn& column : shared) {
      const Column& own = table_.columns[column.own];
      if (is_missing(own.cell(row))) continue;
      cells.push_back(fmt::format("{} = {}", quote(own.name), quote(own.cell(row))));
    }
    const Place place = place_of_cell(table_, row, shared[0].own);
    const std::string description = cells.empty() ? "a row with none of the shared cells"
                                                  : fmt::to_string(fmt::join(cells, ", "));
    if (!match.first) {
      throw InputError(
          place,
          fmt::format("{}: no row of {} matches {}", option::kJoin, other_.name, description),
          fmt::format("add one, leave this row out with {}, or rename a column that should not "
                      "link the tables",
                      option::kWhere));
    }
    throw InputError(place,
                     fmt::format("{}: lines {} and {} of {} both match {}", option::kJoin,
                                 other_.line(*match.first), other_.line(*match.second), other_.name,
                                 description),
                     "remove a repeat, or give both tables a column that tells them apart");
  }

  std::vector<SharedColumn> shared;
  /// The other table's remaining columns.
  std::vector<std::size_t> added;

 private:
  using Keys = std::vector<std::uint32_t>;
  using Index = std::map<Keys, Match>;

  /// There is one for each pattern of missing cells that occurs.
  const Index& index_on(const std::vector<bool>& known) {
    const auto [entry, fresh] = indices_.try_emplace(known);
    for (std::size_t row = 0; fresh && row < other_.rows; ++row) {
      Keys keys;
      for (std::size_t i = 0; i < shared.size(); ++i) {
        const Column& column = other_.columns[shared[i].other];
        if (known[i]) keys.push_back(shared[i].other_keys[column.codes[row]]);
      }
      Match& match = entry->second[keys];
      if (!match.second) (match.first ? match.second : match.first) = row;
    }
    return entry->second;
  }

  const Table& table_;
  const Table& other_;
  std::map<std::vector<bool>, Index> indices_;
};

/// The rows that the conditions on the table's own columns keep.
std::vector<std::uint32_t> rows_kept(Table table, std::span<const std::string> where) {
  std::vector<Condition> conditions;
  for (const std::string& text : where) {
    Condition condition = parse_condition(text);
    if (find_column(table, condition.column)) conditions.push_back(std::move(condition));
  }
  std::vector<std::string> ignored_warnings;
  return select_rows(table, conditions, ignored_warnings);
}

using Sources = std::vector<std::optional<std::size_t>>;

/// Whether 1,234 has decimals depends on its file's separator, which the joined table forgets.
Column gather(const Table& other, std::size_t column, const Sources& sources) {
  const ColumnNumbers numbers = read_numbers(other, column);
  std::vector<std::string> cells(sources.size());
  for (std::size_t row = 0; row < sources.size(); ++row) {
    if (sources[row]) cells[row] = other.columns[column].cell_as_written(*sources[row]);
    if (numbers.decimal_commas && !numbers.stray) std::ranges::replace(cells[row], ',', '.');
  }
  Column gathered = make_column(other.columns[column].name, cells);
  mark_missing(gathered, markers_in(other.columns[column]));
  return gathered;
}

/// Returns how many it filled.
std::size_t fill_gaps(Column& column, const Column& source) {
  std::vector<std::string> cells(column.codes.size());
  std::size_t filled = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const bool fills = is_missing(column.cell(row)) && !is_missing(source.cell(row));
    cells[row] = fills ? source.cell(row) : column.cell_as_written(row);
    if (fills) ++filled;
  }
  const std::vector<std::string> markers = markers_in(column);
  column = make_column(column.name, cells);
  mark_missing(column, markers);
  return filled;
}

}  // namespace

std::vector<std::size_t> join_table(Table& table, const Table& other,
                                    std::span<const std::string> where) {
  settle_missing(table);
  Joiner joiner(table, other);
  Sources sources(table.rows);
  std::optional<std::vector<std::uint32_t>> kept;
  for (std::size_t row = 0; row < table.rows; ++row) {
    const Match match = joiner.match(row);
    if (match.first && !match.second) {
      sources[row] = match.first;
      continue;
    }
    if (!kept) kept = rows_kept(table, where);
    if (std::ranges::binary_search(*kept, row)) joiner.refuse(row, match);
  }
  std::vector<std::string> names;
  std::vector<std::size_t> changed;
  std::size_t filled = 0;
  for (const SharedColumn& shared : joiner.shared) {
    Column& column = table.columns[shared.own];
    names.push_back(column.name);
    if (std::ranges::none_of(column.levels, is_missing)) continue;
    const std::size_t count = fill_gaps(column, gather(other, shared.other, sources));
    if (count > 0) changed.push_back(shared.own);
    filled += count;
  }
  for (const std::size_t i : joiner.added) table.columns.push_back(gather(other, i, sources));
  table.remarks.push_back(
      fmt::format("joined to {} on {}{}", other.name, list_some(names),
                  filled > 0 ? ", which filled in " + counted(filled, "cell") : ""));
  return changed;
}

}  // namespace gramarye
