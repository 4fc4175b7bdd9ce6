// The column against which predictions can be drawn, as a function is against its argument.
#pragma once

#include <optional>

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// Of the predicted rows: the only column that the grammar reads or, where labels are numbers, the
/// only one that the best rule reads. Its lists are spelled as predicted ones are. For a
/// lexicon, the word and one or two other columns are joined.
std::optional<Feature> input_column(const Problem& problem, const Derivation& best_rule);

}  // namespace gramarye
