#include "data/label_column.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/dataset.hpp"
#include "data/missing.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// From cells as they were written, so that the column's markers stay missing.
void rewrite(Column& column, std::span<const std::string> cells) {
  const std::vector<std::string> markers = markers_in(column);
  column = make_column(column.name, cells);
  mark_missing(column, markers);
}

}  // namespace

Relabelling::Relabelling(std::span<const std::string> entries) {
  for (const std::string& entry : entries) {
    const std::size_t at = entry.rfind('=');
    if (at == std::string::npos || at == 0 || at + 1 == entry.size()) {
      throw InputError(fmt::format("{} takes OLD=NEW, not {}", option::kRelabel, quote(entry)),
                       fmt::format("as in {} 3=big,4=big", option::kRelabel));
    }
    const std::string old = entry.substr(0, at);
    if (!names_.try_emplace(cell_key(old), old, entry.substr(at + 1)).second) {
      throw InputError(fmt::format("{} names the label {} twice", option::kRelabel, quote(old)));
    }
  }
}

std::string Relabelling::operator()(const std::string& label) const {
  const auto found = names_.find(cell_key(label));
  return found == names_.end() ? label : found->second.second;
}

std::string Relabelling::former(const std::string& name) const {
  for (const auto& [key, names] : names_) {
    if (cell_key(names.second) == cell_key(name)) return names.first;
  }
  return name;
}

void Relabelling::apply(Table& table, std::size_t column,
                        std::vector<std::string>& warnings) const {
  if (names_.empty()) return;
  Column& labels = table.columns[column];
  std::vector<std::string> done;
  for (const auto& [key, names] : names_) {
    if (contains(labels.levels, key, cell_key)) {
      done.push_back(fmt::format("{} as {}", quote(names.first), quote(names.second)));
      continue;
    }
    warnings.push_back(with_hint(fmt::format("{}: no row has the label {} that {} names",
                                             table.name, quote(names.first), option::kRelabel),
                                 "the labels are " + list_some(labels.levels_as_written())));
  }
  if (!done.empty()) table.remarks.push_back(fmt::format("read {}", fmt::join(done, ", ")));
  const std::vector<std::string> renamed = transformed(labels.levels_as_written(), *this);
  rewrite(labels, transformed(labels.codes, [&](std::uint32_t code) { return renamed[code]; }));
}

void keep_one_cell_a_scene(Table& table, std::size_t column,
                           std::span<const std::uint32_t> scenes) {
  Column& own = table.columns[column];
  const std::vector<std::string> keys = transformed(own.levels, cell_key);
  std::vector<std::uint32_t> first_row(table.rows, kMissing);
  std::vector<std::uint32_t> source(table.rows, kMissing);
  std::vector<std::string> cells(table.rows);
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    const std::uint32_t scene = scenes[row];
    first_row[scene] = std::min(first_row[scene], row);
    if (is_missing(own.cell(row))) continue;
    if (source[scene] == kMissing) {
      source[scene] = row;
      cells[first_row[scene]] = own.cell(row);
    } else if (keys[own.codes[source[scene]]] != keys[own.codes[row]]) {
      throw InputError(place_of_cell(table, row, column),
                       fmt::format("this is {}, but {} {} of the same scene has {}",
                                   quote(own.cell(row)), table.lines.empty() ? "row" : "line",
                                   table.line(source[scene]), quote(own.cell(source[scene]))),
                       fmt::format("with {} a scene has only one; check the columns of {}",
                                   option::kSceneLabels, option::kContext));
    }
  }
  rewrite(own, cells);
}

}  // namespace gramarye
