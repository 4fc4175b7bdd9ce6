#include "jobs/experiment/episodes.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/groups.hpp"
#include "data/lookalikes.hpp"
#include "data/missing.hpp"
#include "data/repeats.hpp"
#include "grammar/vectors.hpp"
#include "semantics/grouping.hpp"

namespace gramarye {
namespace {

using Key = std::vector<std::uint32_t>;
using Names = std::vector<std::string>;

/// Two spellings of one name would make two learners of one, with half the trials each.
void warn_of_lookalikes(const Table& table, std::size_t index, Names& warnings) {
  const Column& column = table.columns[index];
  auto alike = find_lookalikes(column);
  std::map<double, std::size_t> numbers;
  for (std::size_t level = 0; level < column.levels.size() && !alike; ++level) {
    const std::optional<double> number = parse_number(column.levels[level]);
    if (!number || std::abs(*number) > kLargestInteger) continue;
    const auto [earlier, fresh] = numbers.try_emplace(*number, level);
    if (!fresh) alike = {level, earlier->second};
  }
  if (!alike) return;
  warnings.push_back(
      describe(place_of_level(table, index, alike->first),
               fmt::format("{} and {} in the column {} are taken as two learners or concepts",
                           quote(column.levels[alike->first]), quote(column.levels[alike->second]),
                           quote(column.name)),
               "if they are one, spell them the same"));
}

/// People are often numbered from 1 in each condition, and then the condition is part of a name.
void tell_people_apart(Experiment& experiment, std::span<const std::size_t> between,
                       std::vector<std::size_t>& by) {
  std::map<Key, Key> conditions;
  for (std::size_t row = 0; row < experiment.problem.data.rows.objects.rows; ++row) {
    const Key own = experiment.codes(between, row);
    if (conditions.try_emplace(experiment.codes(by, row), own).first->second == own) continue;
    experiment.problem.warnings.push_back(with_hint(
        fmt::format("{} of --by comes in more than one condition of --between, and is taken as a "
                    "different person in each",
                    quote(experiment.cells(by, row))),
        "if that is right, name the column of conditions in --by too; if the same people did "
        "each condition, the contrasts ignore that pairing"));
    by.insert(by.begin(), between.begin(), between.end());
    return;
  }
}

void split_rows(Experiment& experiment, const EpisodeOptions& options) {
  const auto concepts = columns_for(experiment.table, options.concepts, "--concept");
  const auto between = columns_for(experiment.table, options.between, "--between");
  auto by = columns_for(experiment.table, options.by, "--by");
  for (const auto& columns : {concepts, by, between}) {
    for (const std::size_t column : columns) {
      warn_of_lookalikes(experiment.table, column, experiment.problem.warnings);
    }
  }
  if (!between.empty()) tell_people_apart(experiment, between, by);
  std::map<Key, std::uint32_t> conditions;
  std::map<Key, std::uint32_t> groups;
  std::map<std::pair<std::uint32_t, Key>, std::uint32_t> episodes;
  for (std::uint32_t row = 0; row < experiment.problem.data.rows.objects.rows; ++row) {
    const auto [group, new_group] = groups.try_emplace(experiment.codes(by, row), groups.size());
    if (new_group) {
      experiment.groups.push_back(experiment.cells(by, row));
      const auto [condition, new_condition] =
          conditions.try_emplace(experiment.codes(between, row), conditions.size());
      if (new_condition) experiment.conditions.push_back(experiment.cells(between, row));
      experiment.condition_of_group.push_back(condition->second);
    }
    const auto [episode, fresh] =
        episodes.try_emplace({group->second, experiment.codes(concepts, row)}, episodes.size());
    if (fresh) experiment.episodes.push_back({experiment.cells(concepts, row), group->second});
    experiment.episodes[episode->second].rows.push_back({row});
  }
}

/// Says when each row of an episode came: by its number, if one column numbers the trials, or else
/// by the first appearance of its trial. A row that names no trial follows those above it.
class Clock {
 public:
  Clock(const Experiment& experiment, std::vector<std::size_t> columns)
      : experiment_(experiment), columns_(std::move(columns)) {
    if (columns_.size() == 1) numbers_ = read_numbers(experiment.table, columns_[0]).values;
  }

  [[nodiscard]] std::vector<double> times(const Episode& episode, bool by_number) const {
    const auto number = [&](const Episode::Row& row) {
      return numbers_[experiment_.table.columns[columns_[0]].codes[experiment_.position(row.row)]];
    };
    const bool numbered =
        by_number && !numbers_.empty() && std::ranges::all_of(episode.rows, [&](const auto& row) {
          return number(row) || !names_trial(row.row);
        });
    std::map<Key, double> first;
    std::vector<double> times;
    double latest = std::numeric_limits<double>::lowest();
    for (const Episode::Row& row : episode.rows) {
      double time = std::nextafter(latest, HUGE_VAL);
      if (names_trial(row.row)) {
        time = numbered
                   ? number(row).value_or(0)
                   : first.try_emplace(experiment_.codes(columns_, row.row), time).first->second;
      }
      latest = std::max(latest, times.emplace_back(time));
    }
    return times;
  }

 private:
  [[nodiscard]] bool names_trial(std::uint32_t row) const {
    return !columns_.empty() && std::ranges::none_of(columns_, [&](std::size_t column) {
      return is_missing(experiment_.table.columns[column].cell(experiment_.position(row)));
    });
  }

  const Experiment& experiment_;
  std::vector<std::size_t> columns_;
  std::vector<std::optional<double>> numbers_;
};

/// For now an example's row is the problem's.
void deal_examples(const Problem& problem, std::span<const double> times, Episode& episode) {
  std::vector<double> taught;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (problem.teaches(episode.rows[i].row)) taught.push_back(times[i]);
  }
  std::ranges::sort(taught);
  taught.erase(std::ranges::unique(taught).begin(), taught.end());
  for (std::size_t i = 0; i < times.size(); ++i) {
    Episode::Row& row = episode.rows[i];
    row.after =
        static_cast<std::uint32_t>(std::ranges::lower_bound(taught, times[i]) - taught.begin());
    if (problem.teaches(row.row)) {
      episode.examples.push_back({row.row, row.after, problem.labels.data[row.row]});
    }
  }
  std::ranges::stable_sort(episode.examples, {}, &Observation::trial);
}

/// Each episode may count its trials from the start, but only once.
void warn_of_restarts(Experiment& experiment, std::span<const std::size_t> trial_columns) {
  Names warnings;
  for (std::size_t i = 0; i < experiment.episodes.size() && warnings.empty(); ++i) {
    std::vector<Observation> examples = experiment.episodes[i].examples;
    for (Observation& example : examples) example.row = experiment.position(example.row);
    warn_of_restarts(experiment.table, trial_columns, std::move(examples), warnings);
  }
  append(experiment.problem.warnings, warnings);
}

Key codes_of(const Objects& objects, std::uint32_t row) {
  Key codes;
  for (const Feature& feature : objects.features) codes.push_back(feature.codes[row]);
  return codes;
}

/// Numbers an episode's objects, and returns the row that stands for each. Unless a rule can look
/// at the others, like rows are one object, and the order of the rows is of no account.
std::vector<std::uint32_t> number_objects(const Objects& objects, bool apart, Episode& episode) {
  std::vector<std::uint32_t> chosen;
  std::map<Key, std::vector<Episode::Row*>> alike;
  for (Episode::Row& row : episode.rows) {
    alike[apart ? Key{row.row} : codes_of(objects, row.row)].push_back(&row);
  }
  for (const auto& [key, rows] : alike) {
    for (Episode::Row* row : rows) row->object = static_cast<std::uint32_t>(chosen.size());
    chosen.push_back(rows[0]->row);
  }
  for (Observation& example : episode.examples) {
    example.row =
        std::ranges::lower_bound(episode.rows, example.row, {}, &Episode::Row::row)->object;
  }
  return chosen;
}

/// `rows` ascend if the objects are kept `apart`.
Objects select_objects(const Objects& all, std::span<const std::uint32_t> rows, bool apart) {
  Objects objects{.rows = rows.size(), .things = all.things};
  for (const Feature& feature : all.features) {
    Feature& copy = objects.features.emplace_back(
        Feature{feature.name, feature.type, feature.categorical, feature.numbers, feature.texts});
    for (const std::uint32_t row : rows) copy.codes.push_back(feature.codes[row]);
  }
  std::map<std::uint32_t, std::uint32_t> scenes;
  for (std::size_t i = 0; apart && !all.scenes.empty() && i < rows.size(); ++i) {
    objects.scenes.push_back(scenes.try_emplace(all.scenes[rows[i]], scenes.size()).first->second);
  }
  for (const Relation& relation : all.relations) {
    Relation& copy = objects.relations.emplace_back(Relation{relation.name});
    for (const auto& [from, to] : relation.pairs) {
      const auto first = std::ranges::find(rows, from);
      const auto second = std::ranges::find(rows, to);
      if (first == rows.end() || second == rows.end()) continue;
      copy.pairs.emplace_back(first - rows.begin(), second - rows.begin());
    }
  }
  return objects;
}

Key signature(const Objects& objects, std::span<const Observation> examples) {
  std::set<std::pair<std::uint32_t, double>> taught;
  for (const Observation& example : examples) taught.emplace(example.row, example.label);
  Key key = {static_cast<std::uint32_t>(taught.size())};
  for (const auto& [object, label] : taught) {
    const auto bits = std::bit_cast<std::array<std::uint32_t, 2>>(label);
    key.insert(key.end(), {object, bits[0], bits[1]});
  }
  append(key, objects.scenes);
  for (const Feature& feature : objects.features) {
    append(key, feature.codes);
  }
  for (const Relation& relation : objects.relations) {
    key.push_back(kMissing);
    for (const auto& [from, to] : relation.pairs) key.insert(key.end(), {from, to});
  }
  key.push_back(static_cast<std::uint32_t>(objects.rows));
  return key;
}

void find_designs(Experiment& experiment) {
  const Problem& problem = experiment.problem;
  const Objects& all = problem.data.rows.objects;
  const bool apart = looks_beyond_x(problem.grammar);
  std::map<Key, std::uint32_t> known;
  std::map<Key, std::uint32_t> unlabelled;
  for (Episode& episode : experiment.episodes) {
    Objects objects = select_objects(all, number_objects(all, apart, episode), apart);
    const auto [entry, fresh] =
        known.try_emplace(signature(objects, episode.examples), known.size());
    episode.design = entry->second;
    if (!fresh) continue;
    experiment.first_alike.push_back(
        unlabelled.try_emplace(signature(objects, {}), episode.design).first->second);
    experiment.designs.push_back(std::move(objects));
  }
}

}  // namespace

PosteriorRequest Experiment::after(const Episode& episode, std::uint32_t trials,
                                   const Component& component) const {
  return request_for(problem, component,
                     designs.empty() ? problem.data.rows.objects : designs[episode.design],
                     episode.examples_of(trials));
}

Experiment::Experiment(ProblemRequest request, const EpisodeOptions& options) {
  if (!request.tables) throw InputError("this job needs a table of examples");
  if (request.options.one_learner) {
    problem = prepare_problem(std::move(request));
    const auto row_of = [](const Observation& seen) {
      return Episode::Row{seen.row, seen.row, seen.trial};
    };
    episodes.push_back(
        {.rows = transformed(problem.data.examples, row_of), .examples = problem.data.examples});
    return;
  }
  if (const auto name = std::exchange(request.options.repeats, {})) {
    Table& given = request.tables->data;
    write_out_repeats(given, column_for(given, *name, option::kRepeats));
    request.options.ignore.push_back(*name);
  }
  table = request.tables->data;
  columns_for(table, options.concepts, "--concept");
  columns_for(table, options.by, "--by");
  Names names = options.concepts;
  append(names, options.by);
  columns_for(table, options.between, "--between");
  append(names, options.between);
  relabelling = Relabelling(request.options.relabel);
  const bool scene_labels = request.options.scene_labels;
  DataOptions& columns = request.options;
  const bool by_number = !columns.trial.empty();
  const auto trial_columns = by_number ? columns_for(table, columns.trial, "--trial")
                                       : columns_for(table, columns.context, "--context");
  const Clock clock(*this, trial_columns);
  append(columns.ignore, names);
  // Scene 1 of one episode is not scene 1 of another.
  if (!columns.context.empty()) append(columns.context, names);
  problem = prepare_problem(std::move(request));
  split_rows(*this, options);
  for (Episode& episode : episodes)
    deal_examples(problem, clock.times(episode, by_number), episode);
  if (by_number) warn_of_restarts(*this, trial_columns);
  find_designs(*this);
  const std::vector<std::uint32_t>& scenes = problem.data.rows.objects.scenes;
  std::map<std::uint32_t, std::uint32_t> firsts;
  for (std::uint32_t row = 0; scene_labels && row < scenes.size(); ++row) {
    scene_rows_.push_back(firsts.try_emplace(scenes[row], row).first->second);
  }
}

Key Experiment::codes(std::span<const std::size_t> columns, std::size_t row) const {
  Key key;
  for (const std::size_t index : columns) {
    require_cell(table, position(row), index,
                 "a column of --concept, --by, --between or --hold-out-by");
    key.push_back(table.columns[index].codes[position(row)]);
  }
  return key;
}

std::string Experiment::cells(std::span<const std::size_t> columns, std::size_t row) const {
  std::vector<std::string_view> texts;
  for (const std::size_t column : columns) {
    texts.emplace_back(table.columns[column].cell_as_written(position(row)));
  }
  return fmt::to_string(fmt::join(texts, ","));
}

}  // namespace gramarye
