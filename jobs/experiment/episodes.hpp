// One table may hold many separate acts of learning: concepts, conditions, participants. Each is an
// episode. Episodes with the same objects and the same labels, in whatever order and however often,
// have one design, and so can share their samples of rules.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "data/label_column.hpp"
#include "jobs/problem/request.hpp"

namespace gramarye {

struct Episode {
  /// Its cells in the columns that name concepts; empty if there are none.
  std::string name;
  std::uint32_t group = 0;
  std::uint32_t design = 0;

  struct Row {
    /// Among the problem's rows, and among the design's objects.
    std::uint32_t row = 0;
    std::uint32_t object = 0;
    /// How many trials came before it.
    std::uint32_t after = 0;
  };
  /// In the order of the table.
  std::vector<Row> rows;
  /// Their rows are the design's objects.
  std::vector<Observation> examples;

  [[nodiscard]] std::uint32_t trials() const {
    return examples.empty() ? 0 : examples.back().trial + 1;
  }
  /// Those of its first trials.
  [[nodiscard]] std::span<const Observation> examples_of(std::uint32_t trials) const {
    return {examples.begin(), std::ranges::lower_bound(examples, trials, {}, &Observation::trial)};
  }
};

struct EpisodeOptions {
  /// Rows that agree in all of these columns and those of `by` are one episode.
  std::vector<std::string> concepts;
  /// Episodes that agree in these are one group.
  std::vector<std::string> by;
  /// Groups that agree in these are one condition.
  std::vector<std::string> between;
};

/// Requests point into it, so it stays where it is made.
struct Experiment {
  /// The rows of one learner (DataOptions::one_learner) are one episode, which lists only those
  /// that have labels. There are then no designs, and `table` is not kept.
  Experiment(ProblemRequest request, const EpisodeOptions& options);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  /// As it was read: row i of the problem is its row `position(i)`.
  Table table;
  Problem problem;
  /// The objects of each design.
  std::vector<Objects> designs;
  /// For each design, the first that has the same objects, whatever their labels.
  std::vector<std::uint32_t> first_alike;
  /// In order of appearance, as are the groups. Without `by` there is one group, with no name.
  std::vector<Episode> episodes;
  std::vector<std::string> groups;
  /// Likewise, with `between`.
  std::vector<std::string> conditions;
  std::vector<std::uint32_t> condition_of_group;
  Relabelling relabelling{{}};

  [[nodiscard]] std::uint32_t classes() const {
    return static_cast<std::uint32_t>(problem.labels.classes.size());
  }
  [[nodiscard]] bool has_scene_labels() const { return !scene_rows_.empty(); }
  /// The row that is asked about in this one's place: itself, or if labels belong to whole scenes
  /// the first of its scene.
  [[nodiscard]] std::uint32_t asked_row(std::uint32_t row) const {
    return scene_rows_.empty() ? row : scene_rows_[row];
  }

  /// The posterior after an episode's first trials, under the grammar's own parameters and weights.
  [[nodiscard]] PosteriorRequest after(const Episode& episode, std::uint32_t trials,
                                       const Component& component) const;

  [[nodiscard]] std::uint32_t position(std::size_t row) const {
    return problem.data.rows.positions[row];
  }
  /// A row's cells in some columns of `table`, joined by commas.
  [[nodiscard]] std::string cells(std::span<const std::size_t> columns, std::size_t row) const;
  /// Their codes. Throws InputError if one is missing, since these columns say where a row belongs.
  [[nodiscard]] std::vector<std::uint32_t> codes(std::span<const std::size_t> columns,
                                                 std::size_t row) const;

 private:
  std::vector<std::uint32_t> scene_rows_;
};

}  // namespace gramarye
