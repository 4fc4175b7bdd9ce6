// Convergence diagnostics of Vehtari, Gelman, Simpson, Carpenter & Bürkner (2021), as ArviZ and R's
// posterior compute them.
#pragma once

#include <cstddef>
#include <vector>

namespace gramarye::core {

/// Draws of one quantity: chains of equal length, at least kFewestDraws.
using Traces = std::vector<std::vector<double>>;
inline constexpr std::size_t kFewestDraws = 4;

/// Split rank-normalised R-hat: the larger of those for location and for spread. It is 1 if every
/// draw is the same, and infinite if the chains sit still on different values.
double rank_rhat(const Traces& chains);

/// Bulk effective sample size; the number of draws if they are all the same.
double bulk_ess(const Traces& chains);

}  // namespace gramarye::core
