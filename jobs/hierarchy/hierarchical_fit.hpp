// `fit --hierarchical`: each group is a person, whose parameters are drawn from a population.
#pragma once

#include "jobs/hierarchy/population_summary.hpp"

namespace gramarye {

struct HierarchicalFit {
  PopulationFit population;
  std::vector<GroupFindings> people;
  /// The posteriors that were sampled besides those of the pools that it was given.
  std::size_t sampled_runs = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// Throws InputError if the options do not suit the model's parameters. It samples nothing.
void check_hierarchy(const FitPlan& plan);

HierarchicalFit fit_hierarchically(const FitPlan& plan, const std::optional<Pools>& pools,
                                   const CurveLayout& curves, Scheduler scheduler);

}  // namespace gramarye
