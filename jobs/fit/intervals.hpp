// Profile-likelihood intervals. Curvature at the maximum would be cheaper, but it misleads near a
// limit of a parameter's range and on a plateau, which is where one person's fit often lies.
#pragma once

#include "jobs/fit/search.hpp"

namespace gramarye {

/// Moves to the maximum, and sets the ends of each free parameter's 95% interval, with the weights
/// held. An end at the limit of the range means that the responses set none. Returns the solutions
/// at those ends whose learner is far from that of the maximum.
std::vector<Solution> add_intervals(Search& search, Solution& solution);

}  // namespace gramarye
