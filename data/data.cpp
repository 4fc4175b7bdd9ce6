#include "data/data.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/groups.hpp"
#include "data/label_column.hpp"
#include "data/missing.hpp"
#include "data/repeats.hpp"
#include "data/reshape.hpp"
#include "data/split.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

using Indices = std::vector<std::size_t>;

/// The columns with a role other than feature, in the training and the test table alike.
struct Roles {
  std::optional<std::size_t> label;
  std::optional<std::size_t> id;
  std::optional<std::size_t> repeats;
  Indices context;
  Indices split;
  /// Those that a row filter holds to one value.
  Indices fixed;
  Indices feedback;
};

void warn_of_totals(const Table& table, std::vector<std::string>& warnings) {
  const Column& first = table.columns.front();
  const std::size_t last = table.rows - 1;
  const std::string word = fold_case(first.cell(last));
  const bool summary = word.starts_with("total") || word == "grand total" || word == "sum" ||
                       word == "mean" || word == "average";
  if (!summary || first.first_row(first.codes[last]) != last) return;
  warnings.push_back(
      describe(place_of_cell(table, last, 0),
               "the last row looks like a summary, but is read as an observation",
               table.lines.empty()
                   ? fmt::format("remove it, or leave it out with {} COLUMN!=VALUE", option::kWhere)
                   : fmt::format("remove it, or add {} {}", option::kSkipLines, table.line(last))));
}

/// The test table need not have the label, the id, the repeats or the columns of the row filters.
Roles reshape(Table& table, const DataOptions& options, bool is_test, Rows& rows,
              std::vector<std::string>& warnings) {
  if (table.rows == 0 || table.columns.empty()) {
    throw InputError(fmt::format("{}: the table is empty", table.name));
  }
  append(warnings, table.warnings);
  Roles roles;
  std::vector<Condition> conditions;
  for (const std::string& text : options.where) {
    Condition condition = parse_condition(text);
    if (!is_test || find_column(table, condition.column))
      conditions.push_back(std::move(condition));
  }
  std::vector<std::string> ignored_warnings;
  settle_missing(table);
  rows.positions = select_rows(table, conditions, is_test ? ignored_warnings : warnings);
  warn_of_totals(table, warnings);
  for (const Condition& condition : conditions) {
    const std::size_t column = *find_column(table, condition.column);
    if (table.columns[column].levels.size() == 1) roles.fixed.push_back(column);
  }
  for (const std::string& request : options.split) {
    roles.split.push_back(split_column(table, request));
  }
  // Again, so that rows that were left out do not affect whether `null` is a value.
  settle_missing(table);

  const auto role = [&](const std::optional<std::string>& name, const std::string& usual,
                        std::string_view option) {
    return name && !is_test ? column_for(table, *name, option)
                            : find_column(table, name.value_or(usual));
  };
  roles.label = role(options.label, "label", option::kLabel);
  roles.id = role(options.id, "id", option::kId);
  if (!roles.id) roles.id = find_column(table, "");
  if (roles.id == roles.label) roles.id.reset();
  roles.context = columns_for(table, options.context, option::kContext);

  if (options.repeats) roles.repeats = role(options.repeats, "", option::kRepeats);
  if (roles.repeats) {
    rows.objects.repeats = read_repeats(table, *roles.repeats);
    // Or a label that was never seen would make a class.
    if (roles.label) empty_uncounted(table.columns[*roles.label], rows.objects.repeats);
    table.remarks.push_back(
        fmt::format("they count as {}, by {}",
                    std::reduce(rows.objects.repeats.begin(), rows.objects.repeats.end()),
                    quote(table.columns[*roles.repeats].name)));
  } else if (options.repeats && roles.label) {
    table.remarks.push_back(
        fmt::format("each counts once, as there is no {}", quote(*options.repeats)));
  }
  if (roles.id) rows.ids = table.columns[*roles.id];
  rows.objects.rows = table.rows;
  rows.objects.scenes = number_scenes(table, roles.context);
  if (options.scene_labels && roles.context.empty()) {
    throw InputError(fmt::format("{} needs scenes", option::kSceneLabels),
                     fmt::format("name the column that tells them apart in {}", option::kContext));
  }
  if (!roles.label) return roles;
  Relabelling(options.relabel).apply(table, *roles.label, is_test ? ignored_warnings : warnings);
  if (options.scene_labels) {
    keep_one_cell_a_scene(table, *roles.label, rows.objects.scenes);
    table.remarks.emplace_back("a scene's first row stands for it");
  }
  return roles;
}

std::vector<bool> find_unshown(const Table& table, const DataOptions& options, Roles& roles,
                               std::vector<std::string>& warnings) {
  std::vector<Condition> conditions;
  for (const std::string& text : options.no_feedback) {
    conditions.push_back(parse_condition(text, option::kNoFeedback));
    roles.feedback.push_back(column_for(table, conditions.back().column, option::kNoFeedback));
  }
  if (conditions.empty()) return {};
  std::vector<bool> unshown(table.rows);
  for (const std::uint32_t row : rows_meeting(table, conditions, option::kNoFeedback, warnings)) {
    unshown[row] = true;
  }
  return unshown;
}

/// The rows whose labels were shown.
std::vector<std::uint32_t> teaching_rows(Table& table, std::size_t label, const Data& data) {
  const Column& labels = table.columns[label];
  const auto missing =
      transformed(labels.levels, [](const std::string& level) { return is_missing(level); });
  std::vector<std::uint32_t> rows;
  std::size_t unshown = 0;
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    if (missing[labels.codes[row]]) continue;
    if (data.is_unshown(row)) {
      ++unshown;
    } else {
      rows.push_back(row);
    }
  }
  if (!data.unshown.empty()) table.remarks.push_back(counted(unshown, "label") + " not shown");
  return rows;
}

struct NamedColumns {
  Indices features;
  Indices ignore;
  Indices trial;
  Indices categorical;
  Indices numeric;
};

/// Why a column is not a feature; nothing if it is one.
std::string reason_withheld(const Table& table, std::size_t column, const Roles& roles,
                            const NamedColumns& named_columns) {
  const bool named = contains(named_columns.features, column);
  if (column == roles.label) {
    if (!named) return "it is the label";
    throw InputError(fmt::format("{} names {}, which is the label", option::kFeatures,
                                 quote(table.columns[column].name)));
  }
  if (contains(named_columns.ignore, column)) return fmt::format("{} names it", option::kIgnore);
  if (std::ranges::all_of(table.columns[column].levels, is_missing)) return "it is empty";
  if (named) return {};
  if (column == roles.id || table.columns[column].name.empty()) return "it names the rows";
  if (column == roles.repeats) return "it counts the rows";
  if (contains(roles.context, column)) return "it names the scenes";
  if (contains(named_columns.trial, column)) return "it names the trials";
  if (contains(roles.feedback, column)) return "it says which labels were shown";
  if (contains(roles.split, column))
    return fmt::format("{} made other columns of it", option::kSplit);
  if (contains(roles.fixed, column)) return fmt::format("{} holds it to one value", option::kWhere);
  return named_columns.features.empty() ? "" : fmt::format("{} leaves it out", option::kFeatures);
}

Treat treatment(const Table& table, std::size_t column, const NamedColumns& named_columns) {
  const bool categorical = contains(named_columns.categorical, column);
  if (!contains(named_columns.numeric, column))
    return categorical ? Treat::categorical : Treat::automatic;
  if (!categorical) return Treat::numeric;
  throw InputError(fmt::format("both {} and {} name {}", option::kCategorical, option::kNumeric,
                               quote(table.columns[column].name)));
}

Reading summarise(const Table& table, const Roles& roles, const Objects& objects) {
  Reading reading{.name = table.name, .rows = table.rows, .remarks = table.remarks};
  append(reading.remarks, missing_remarks(table));
  if (roles.id) reading.id = table.columns[*roles.id].name;
  if (roles.label) {
    const Column& labels = table.columns[*roles.label];
    reading.label = labels.name;
    const std::vector<std::size_t> counts = labels.counts();
    for (std::size_t level = 0; level < counts.size(); ++level) {
      if (!is_missing(labels.levels[level])) reading.labelled += counts[level];
    }
  }
  bool decimal_commas = false;
  for (const Feature& feature : objects.features) {
    (feature.categorical ? reading.categorical : reading.numeric).push_back(feature.name);
    reading.missing_cells += static_cast<std::size_t>(std::ranges::count(feature.codes, kMissing));
    if (feature.type.kind == Kind::real && table.separator != ',' && !decimal_commas) {
      decimal_commas = read_numbers(table, *find_column(table, feature.name)).decimal_commas;
    }
  }
  if (decimal_commas) reading.remarks.emplace_back("decimal commas");
  if (!objects.scenes.empty()) reading.scenes = std::size_t{std::ranges::max(objects.scenes)} + 1;
  return reading;
}

Reading read_like(const std::vector<Feature>& features, Table& table, const DataOptions& options,
                  std::string_view hint, Rows& rows, std::vector<std::string>& new_values,
                  std::vector<std::string>& warnings) {
  const std::size_t written = table.columns.size();
  const Roles roles = reshape(table, options, true, rows, warnings);
  if (const std::string& last = table.columns.back().name;
      table.columns.size() > written && std::ranges::count(features, last, &Feature::name) == 0) {
    warnings.push_back(with_hint(fmt::format("{}: {} makes {}, which is no feature of the rules",
                                             table.name, option::kSplit, quote(last)),
                                 "are these strings longer than those that were learned from?"));
  }
  for (const Feature& feature : features) {
    const std::size_t column = require_column(table, feature.name, "as there is in the data", hint);
    settle_missing_like(table, column, feature.texts);
    rows.objects.features.push_back(make_feature_like(feature, table, column, new_values));
  }
  return summarise(table, roles, rows.objects);
}

}  // namespace

std::string Rows::name(std::size_t row) const {
  if (!ids.codes.empty() && !ids.cell_as_written(row).empty()) return ids.cell_as_written(row);
  return std::to_string(positions[row] + 1);
}

Data prepare_data(Tables& tables, const DataOptions& options, std::vector<std::string>& warnings) {
  Data data;
  Table& table = tables.data;
  Roles roles = reshape(table, options, false, data.rows, warnings);
  data.unshown = find_unshown(table, options, roles, warnings);
  const NamedColumns named_columns{
      .features = columns_for(table, options.features, option::kFeatures),
      .ignore = columns_for(table, options.ignore, option::kIgnore),
      .trial = columns_for(table, options.trial, option::kTrial),
      .categorical = columns_for(table, options.categorical, option::kCategorical),
      .numeric = columns_for(table, options.numeric, option::kNumeric)};
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string& name = table.columns[column].name;
    const std::string reason = reason_withheld(table, column, roles, named_columns);
    if (reason.empty()) {
      const Treat treat =
          contains(options.text, name) ? Treat::text : treatment(table, column, named_columns);
      data.rows.objects.features.push_back(make_feature(table, column, treat, warnings));
      continue;
    }
    data.withheld.emplace_back(name, reason);
    if (reason == "it is empty") table.remarks.push_back(fmt::format("{} is empty", quote(name)));
  }
  for (const std::size_t column : roles.feedback) {
    if (!options.features.empty() || contains(named_columns.ignore, column)) continue;
    append_new(table.remarks,
               std::array{fmt::format("{} says which labels were shown, and is no feature",
                                      quote(table.columns[column].name))});
  }
  if (roles.label) {
    const bool named = !named_columns.trial.empty();
    data.examples = order_examples(table, teaching_rows(table, *roles.label, data),
                                   named ? named_columns.trial : roles.context, named);
    if (named && options.one_learner) {
      warn_of_restarts(table, named_columns.trial, data.examples, warnings);
    }
    if (roles.repeats) {
      data.examples = repeat_examples(data.examples, data.rows.objects.repeats,
                                      !named && roles.context.empty());
    }
  }
  data.reading = summarise(table, roles, data.rows.objects);
  data.reading.max_thresholds = options.max_thresholds;
  if (tables.test) {
    data.test_reading =
        read_like(data.rows.objects.features, *tables.test, options,
                  fmt::format("Add it, or leave it out of both with {}.", option::kIgnore),
                  data.test.emplace(), data.new_values, warnings);
  }
  if (tables.relations) attach_relations(*tables.relations, data, !options.where.empty());
  return data;
}

Data prepare_data_like(const std::vector<Feature>& features, Tables& tables,
                       const DataOptions& options, std::vector<std::string>& warnings) {
  Data data;
  data.reading = read_like(features, tables.data, options,
                           "The run learned from it; leave it empty where it is not known.",
                           data.rows, data.new_values, warnings);
  // The file of relations may also serve the rows that were learned from.
  if (tables.relations) attach_relations(*tables.relations, data, true);
  return data;
}

}  // namespace gramarye
