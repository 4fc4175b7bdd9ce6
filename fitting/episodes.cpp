#include "fitting/episodes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "study/cells.hpp"
#include "study/features.hpp"

namespace gramarye {
namespace {

using Key = std::vector<std::uint32_t>;
using Names = std::vector<std::string>;

std::vector<std::size_t> columns_named(const Table& table, const Names& names,
                                       std::string_view option) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    columns.push_back(require_column(table, name, fmt::format("for {}", option)));
  }
  return columns;
}

/// Scene 1 of one episode is not scene 1 of another, and nor are their trials.
void keep_apart(const Table& table, const Names& names, DataOptions& options) {
  const auto append = [&](Names& list) { list.insert(list.end(), names.begin(), names.end()); };
  append(options.ignore);
  if (!options.context.empty()) append(options.context);
  const bool numbered =
      options.trial.size() == 1 &&
      !read_numbers(table, require_column(table, options.trial[0], "for --trial")).stray;
  if (!options.trial.empty() && !numbered) append(options.trial);
}

Key key_of(const Experiment& experiment, std::span<const std::size_t> columns, std::size_t row) {
  const Table& table = experiment.table;
  const std::size_t position = experiment.position(row);
  Key key;
  for (const std::size_t column : columns) {
    if (is_missing(table.columns[column].cell(position))) {
      throw InputError(place_of_cell(table, position, column),
                       fmt::format("this row has no {}", quote(table.columns[column].name)),
                       "a column of --concept or --by needs a value in each row");
    }
    key.push_back(table.columns[column].codes[position]);
  }
  return key;
}

/// Returns the episode of each row.
std::vector<std::uint32_t> split_rows(Experiment& experiment, const EpisodeOptions& options) {
  const auto concepts = columns_named(experiment.table, options.concepts, "--concept");
  const auto by = columns_named(experiment.table, options.by, "--by");
  std::map<Key, std::uint32_t> groups;
  std::map<std::pair<std::uint32_t, Key>, std::uint32_t> episodes;
  std::vector<std::uint32_t> episode_of(experiment.problem.data.rows.objects.rows);
  for (std::uint32_t row = 0; row < episode_of.size(); ++row) {
    const auto [group, new_group] = groups.try_emplace(key_of(experiment, by, row), groups.size());
    if (new_group) experiment.groups.push_back(experiment.cells(by, row));
    const auto [episode, fresh] =
        episodes.try_emplace({group->second, key_of(experiment, concepts, row)}, episodes.size());
    if (fresh) experiment.episodes.push_back({experiment.cells(concepts, row), group->second});
    episode_of[row] = episode->second;
    experiment.episodes[episode->second].rows.push_back({row});
  }
  return episode_of;
}

/// For now an example's row is the problem's.
void deal_examples(Experiment& experiment, std::span<const std::uint32_t> episode_of) {
  const Problem& problem = experiment.problem;
  const std::vector<std::uint32_t>& scenes = problem.data.rows.objects.scenes;
  std::vector<std::uint32_t> last_trial(experiment.episodes.size(), kMissing);
  std::vector<std::uint32_t> trial_of(episode_of.size(), kMissing);
  for (const Observation& example : problem.data.examples) {
    const std::uint32_t index = episode_of[example.row];
    Episode& episode = experiment.episodes[index];
    const bool continues = std::exchange(last_trial[index], example.trial) == example.trial;
    trial_of[example.row] = episode.trials() - (continues ? 1 : 0);
    episode.examples.push_back(
        {example.row, trial_of[example.row], problem.labels.data[example.row]});
  }
  // An unlabelled row follows the trials above it in the table, but for those of its own scene.
  for (Episode& episode : experiment.episodes) {
    std::uint32_t done = 0;
    std::uint32_t latest = kMissing;
    for (Episode::Row& row : episode.rows) {
      if (trial_of[row.row] != kMissing) {
        latest = row.row;
        done = std::max(done, trial_of[latest] + 1);
      }
      const bool shares =
          latest != kMissing &&
          (latest == row.row || (!scenes.empty() && scenes[latest] == scenes[row.row]));
      row.after = shares ? trial_of[latest] : done;
    }
  }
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
  Objects objects{.rows = rows.size()};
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

Key signature(const Objects& objects, const Episode& episode) {
  Key key(objects.rows);
  for (const Observation& example : episode.examples)
    key[example.row] |= example.label != 0 ? 2 : 1;
  key.insert(key.end(), objects.scenes.begin(), objects.scenes.end());
  for (const Feature& feature : objects.features) {
    key.insert(key.end(), feature.codes.begin(), feature.codes.end());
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
  for (Episode& episode : experiment.episodes) {
    Objects objects = select_objects(all, number_objects(all, apart, episode), apart);
    const auto [entry, fresh] = known.try_emplace(signature(objects, episode), known.size());
    if (fresh) experiment.designs.push_back(std::make_unique<Design>(problem, std::move(objects)));
    episode.design = entry->second;
  }
}

}  // namespace

Design::Design(const Problem& problem, Objects its_objects)
    : objects(std::move(its_objects)), space(problem.grammar, *problem.registry, objects) {}

std::vector<Observation> Episode::seen(std::uint32_t first_trials, bool opposite) const {
  std::vector<Observation> first(
      examples.begin(), std::ranges::lower_bound(examples, first_trials, {}, &Observation::trial));
  for (Observation& example : first) example.label = opposite ? 1 - example.label : example.label;
  return first;
}

Experiment::Experiment(ProblemRequest request, const EpisodeOptions& options) {
  if (!request.tables) throw InputError("this job needs a table of examples");
  table = request.tables->data;
  columns_named(table, options.concepts, "--concept");
  columns_named(table, options.by, "--by");
  Names names = options.concepts;
  names.insert(names.end(), options.by.begin(), options.by.end());
  keep_apart(table, names, request.options);
  problem = prepare_problem(std::move(request));
  const LikelihoodInfo& likelihood = problem.registry->likelihood(problem.likelihood);
  if (problem.labels.task != Task::binary || likelihood.output != Output::boolean) {
    throw InputError("this job needs two classes and rules that give true or false",
                     problem.labels.task == Task::one_vs_rest
                         ? "--positive sets one class against the rest"
                         : "");
  }
  deal_examples(*this, split_rows(*this, options));
  find_designs(*this);
}

std::string Experiment::cells(std::span<const std::size_t> columns, std::size_t row) const {
  std::vector<std::string_view> texts;
  for (const std::size_t column : columns)
    texts.emplace_back(table.columns[column].cell(position(row)));
  return fmt::to_string(fmt::join(texts, ","));
}

}  // namespace gramarye
