// Models in order of how well they predict held-out responses, and how sure that order is.
#pragma once

#include "jobs/compare/compare.hpp"

namespace gramarye {

/// `fits` has each model's fit to each group. All held out the same units, so these pair off.
void rank_models(std::span<const std::vector<GroupFit>> fits, CompareResult& result);

}  // namespace gramarye
