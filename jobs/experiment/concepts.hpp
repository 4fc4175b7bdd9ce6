// Which episodes teach one concept. People who were taught the same seldom have the same rows: the
// order is shuffled, a trial is lost, someone stops early. So this goes by their distinct examples,
// and allows for some being absent. It does not depend on the grammar or on the order of the rows.
#pragma once

#include "jobs/experiment/episodes.hpp"

namespace gramarye {

/// How an episode stands to the others, where its examples leave room for doubt.
enum class Likeness {
  plain,
  /// It has only a part of its concept's examples.
  cut_short,
  /// It begins a concept of its own, though most of its examples are another's.
  overlapping
};

struct Concepts {
  /// Concepts are numbered in order of appearance.
  std::vector<std::uint32_t> of_episode;
  /// For each concept, its episode with the most examples.
  std::vector<std::uint32_t> fullest;
  /// For each episode.
  std::vector<Likeness> likeness;
};

Concepts find_concepts(const Experiment& experiment);

/// Tells the user of the episodes whose place was in doubt.
std::vector<std::string> concept_notes(const Experiment& experiment, const Concepts& concepts);

/// If an episode is a fuller one but for a few lost rows, the row of that one for each of its own;
/// else nothing. Their order must be the same too if it matters, as it does `online`.
std::vector<Episode::Row> counterpart_rows(const Problem& problem, const Episode& episode,
                                           const Episode& fuller, bool online);

}  // namespace gramarye
