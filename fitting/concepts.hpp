// Which episodes teach one concept. People who were taught the same seldom have the same rows: the
// order is shuffled, a trial is lost, someone stops early. So this goes by their distinct examples,
// and allows for some being absent. It does not depend on the grammar or on the order of the rows.
#pragma once

#include "fitting/episodes.hpp"

namespace gramarye {

struct Concepts {
  /// Concepts are numbered in order of appearance.
  std::vector<std::uint32_t> of_episode;
  /// For each concept, its episode with the most examples.
  std::vector<std::uint32_t> fullest;
};

Concepts find_concepts(const Experiment& experiment);

/// If an episode is a fuller one but for a few lost rows, the row of that one for each of its own;
/// else nothing. Their order must be the same too if it matters, as it does `online`.
std::vector<Episode::Row> counterpart_rows(const Problem& problem, const Episode& episode,
                                           const Episode& fuller, bool online);

}  // namespace gramarye
