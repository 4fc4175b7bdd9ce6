#include "jobs/results/frames.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/error.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

struct TablePath {
  /// Those whose results may have it, between spaces.
  std::string_view commands;
  std::string_view name;
  /// Keys separated by slashes. Each item at the end of the path is a row.
  std::string_view path;
  /// The keys of the items on the way that each row repeats; `old:new` renames one.
  std::string_view carried = {};
};

/// `predict` gives the tables of `fit` when it applies a saved fit.
constexpr auto kTablePaths = std::to_array<TablePath>({
    {"infer fit predict", "predictions", "predictions"},
    {"infer fit predict", "class_probabilities", "predictions/classes", "id"},
    {"infer predict", "value_probabilities", "predictions/values", "id"},
    {"infer simulate", "rules", "rules"},
    {"infer", "merged_rules", "merged_rules"},
    {"infer", "shown_rules", "shown_rules"},
    {"infer", "leaves", "leaves"},
    {"infer", "outputs", "outputs"},
    {"infer", "meanings", "words/meanings", "word examples"},
    {"infer sample fit", "draws", "draws"},
    {"infer", "complexity", "complexity"},
    {"infer", "feature_weights", "feature_weights"},
    {"infer", "productions", "productions"},
    {"curve", "predictions", "trials/predictions", "trial"},
    {"curve", "class_probabilities", "trials/predictions/classes", "trial id"},
    {"curve", "value_probabilities", "trials/predictions/values", "trial id"},
    {"curve", "predictions", "curves/points/predictions", "concept parameters block"},
    {"curve", "class_probabilities", "curves/points/predictions/classes",
     "concept parameters block id"},
    {"curve", "value_probabilities", "curves/points/predictions/values",
     "concept parameters block id"},
    {"curve", "trials", "trials"},
    {"simulate", "responses", "responses"},
    {"simulate", "learners", "learners"},
    {"fit predict", "fits", "fits"},
    {"fit", "population", "population"},
    {"fit", "contrasts", "contrasts"},
    {"fit predict", "parameters", "fits/parameters", "group"},
    {"fit predict", "weights", "fits/weights", "group"},
    {"fit predict", "cells", "cells"},
    {"fit predict", "calibration", "calibration"},
    {"fit predict", "forms", "forms"},
    {"fit predict", "candidates", "runs/candidates", "group concept"},
    {"infer fit predict", "runs", "runs"},
    {"infer fit predict", "patterns", "patterns"},
    {"curve fit predict", "curves", "curves/points", "concept parameters"},
    {"fit compare", "folds", "folds"},
    {"compare", "models", "models"},
    {"compare", "parameters", "models/parameters", "name:model"},
    {"compare", "groups", "groups"},
    {"stimuli", "stimuli", "stimuli"},
    {"stimuli", "predictions", "stimuli/predictions", "concept id"},
    {"reproduce", "tables", "results/tables/cells", "name:result title:table"},
    {"reproduce", "figures", "results/figures/series/points", "name:result title:figure"},
});

/// Well above any result's, and far below what would fill memory if each row had its own.
constexpr std::size_t kMostFrameColumns = 2048;

bool serves(const TablePath& table, std::string_view command) {
  return std::ranges::count(split_text(table.commands, ' '), command) > 0;
}

FrameCell cell_of(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number() || !std::isfinite(value.get<double>())) return {};
  const bool too_large = value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX;
  if (value.is_number_float() || too_large) return value.get<double>();
  return value.get<std::int64_t>();
}

class FrameBuilder {
 public:
  explicit FrameBuilder(const TablePath& table)
      : path_(split_text(table.path, '/')), frame_{std::string(table.name)} {
    if (table.carried.empty()) return;
    for (const std::string& entry : split_text(table.carried, ' ')) {
      const std::vector<std::string> names = split_text(entry, ':');
      carried_.emplace_back(names.front(), names.back());
    }
  }

  /// None if the document does not have the path.
  std::optional<ResultFrame> run(const ResultDocument& document) {
    const bool listed = document.for_each(path_[0], [&](const Json& item) {
      descend(item, 0, {});
      return true;
    });
    found_ = found_ || (listed && path_.size() == 1);
    if (!found_) return std::nullopt;
    for (std::vector<FrameCell>& row : frame_.rows) row.resize(frame_.columns.size());
    if (frame_.rows.empty()) frame_.columns.clear();
    drop_null_objects();
    return std::move(frame_);
  }

 private:
  using Row = std::vector<FrameCell>;

  /// A null in the place of an object has made a column that no row can fill.
  void drop_null_objects() {
    for (auto at = std::ssize(frame_.columns) - 1; at >= 0; --at) {
      const auto is_null = [&](const Row& row) { return row[at].index() == 0; };
      if (!objects_.contains(frame_.columns[at]) || !std::ranges::all_of(frame_.rows, is_null))
        continue;
      frame_.columns.erase(frame_.columns.begin() + at);
      for (Row& row : frame_.rows) row.erase(row.begin() + at);
    }
  }

  void put(const std::string& name, const Json& value, Row& row) {
    if (value.is_array()) return;
    if (value.is_object()) {
      const bool estimate = value.contains("value") && name != "features";
      if (!estimate) objects_.insert(name);
      // An estimate gives `log_evidence` and `log_evidence_mcse`.
      for (const auto& [key, inner] : value.items()) {
        const bool bare = name == "parameters" || name == "diagnostics";
        put(bare ? key : (estimate && key == "value" ? name : fmt::format("{}_{}", name, key)),
            inner, row);
      }
      return;
    }
    const auto [entry, fresh] = places_.try_emplace(name, frame_.columns.size());
    if (fresh) frame_.columns.push_back(name);
    if (places_.size() > kMostFrameColumns) {
      throw InputError(
          fmt::format("the table `{}` has over {} columns", frame_.name, kMostFrameColumns));
    }
    row.resize(std::max(row.size(), entry->second + 1));
    row[entry->second] = cell_of(value);
  }

  /// `item` is at this level of the path, and `row` has what was carried to it.
  void descend(const Json& item, std::size_t level, Row row) {
    if (!item.is_object()) return;
    if (level + 1 == path_.size()) {
      for (const auto& [key, value] : item.items()) put(key, value, row);
      return frame_.rows.push_back(std::move(row));
    }
    for (const auto& [key, name] : carried_) {
      // A series has a name too, and must not take the place of its result's.
      const bool series = path_[level] == "series" && key == "name";
      if (item.contains(key)) put(series ? "series" : name, item[key], row);
    }
    const auto child = item.find(path_[level + 1]);
    if (child == item.end() || !child->is_array()) return;
    found_ = found_ || level + 2 == path_.size();
    for (const Json& inner : *child) descend(inner, level + 1, row);
  }

  std::vector<std::string> path_;
  std::vector<std::pair<std::string, std::string>> carried_;
  ResultFrame frame_;
  std::map<std::string, std::size_t> places_;
  std::set<std::string> objects_;
  bool found_ = false;
};

/// The items of a list, or none if the key holds something else.
std::span<Json> items_at(Json& parent, const char* key) {
  const auto found = parent.find(key);
  if (found == parent.end() || !found->is_array()) return {};
  return found->get_ref<Json::array_t&>();
}

/// The tables of `reproduce` each have their own columns, so together they need a row for a cell.
void list_cells(Json& table) {
  Json cells = Json::array();
  const std::span<Json> columns = items_at(table, "columns");
  std::size_t number = 0;
  for (const Json& row : items_at(table, "rows")) {
    ++number;
    for (std::size_t i = 0; row.is_array() && i < std::min(row.size(), columns.size()); ++i) {
      const bool text = row[i].is_string();
      cells.push_back({{"row", number},
                       {"column", columns[i]},
                       {"value", text ? Json() : row[i]},
                       {"text", text ? row[i] : Json()}});
    }
  }
  if (table.is_object()) table["cells"] = std::move(cells);
}

/// Gives a key to each value that the document has only by its position in a list.
void name_positions(ResultDocument& whole) {
  Json document;
  for (const char* key : {"results", "models", "groups"}) document[key] = whole.get(key);
  for (Json& result : items_at(document, "results")) {
    for (Json& table : items_at(result, "tables")) list_cells(table);
  }
  const std::span<Json> models = items_at(document, "models");
  for (Json& group : items_at(document, "groups")) {
    const std::span<Json> scores = items_at(group, "log_likelihoods");
    Json named = Json::object();
    for (std::size_t i = 0; i < std::min({scores.size(), models.size(), kMostFrameColumns}); ++i) {
      const auto name = models[i].find("name");
      if (name != models[i].end() && name->is_string()) named[name->get<std::string>()] = scores[i];
    }
    if (!named.empty()) group["log_likelihood"] = std::move(named);
  }
  whole.put(std::move(document));
}

}  // namespace

std::vector<std::string> frame_names(std::string_view command) {
  std::vector<std::string> names;
  for (const TablePath& table : kTablePaths) {
    if ((command.empty() || serves(table, command)) && std::ranges::count(names, table.name) == 0) {
      names.emplace_back(table.name);
    }
  }
  return names;
}

std::vector<ResultFrame> frames_of(ResultDocument document, std::span<const std::string> wanted) {
  name_positions(document);
  const Json command = document.get("command");
  std::vector<ResultFrame> frames;
  if (!command.is_string()) return frames;
  for (const TablePath& table : kTablePaths) {
    if (!serves(table, command.get<std::string>())) continue;
    if (!wanted.empty() && std::ranges::count(wanted, table.name) == 0) continue;
    if (auto frame = FrameBuilder(table).run(document)) frames.push_back(std::move(*frame));
  }
  return frames;
}

}  // namespace gramarye
