// What a reader of a hierarchical fit should know, in words.
#pragma once

#include "jobs/hierarchy/population_summary.hpp"

namespace gramarye {

/// The priors, where they matter, and what was held still.
std::vector<std::string> population_notes(const FitPlan& plan, const PopulationFit& fit);
/// What may be wrong with it.
std::vector<std::string> population_warnings(const FitPlan& plan, const PopulationFit& fit);

}  // namespace gramarye
