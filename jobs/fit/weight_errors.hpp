// Standard errors for the fitted factors of a grammar's weights. There are too many to profile, and
// their prior keeps the maximum away from any limit, so these come from its curvature.
#pragma once

#include "jobs/fit/plan.hpp"

namespace gramarye {

/// Of each log factor, with the other free parameters allowed to move. People and concepts differ,
/// so each error is the larger of that from curvature and the "sandwich" error over the `clusters`,
/// which has a number for each episode. None if there was no time, or `solution` is no maximum.
std::vector<double> weight_errors(const FitPlan& plan, const Learner& learner,
                                  const Answers& answers, const Solution& solution,
                                  std::span<const std::uint32_t> clusters,
                                  const Scheduler& scheduler);

}  // namespace gramarye
