// What a hierarchical posterior says of one person. Unlike the sampler, this runs the learner
// itself, so it also checks the table that stood in for it.
#pragma once

#include "jobs/fit/error_curves.hpp"
#include "jobs/fit/individuals.hpp"
#include "jobs/hierarchy/population_sampler.hpp"

namespace gramarye {

/// All that the people of a hierarchical fit have in common.
struct SampledPopulation {
  const FitPlan& plan;
  const Learner& learner;
  /// With the values of whatever is not in the model.
  const Solution& base;
  const PopulationModel& model;
  const PopulationDraws& draws;

  /// A person's positions at one quantile of each parameter's posterior.
  [[nodiscard]] std::vector<double> positions_at(std::size_t person, double share) const;
};

struct PersonFit {
  /// The predictions are means over some draws. The rest is at the person's medians.
  GroupFindings findings;
  /// At each of those draws: the log likelihood, less what the table gave.
  std::vector<double> table_errors;
  /// For each point of the curves that the person has, and each of the draws: the mean and the
  /// variance of their number of errors.
  std::map<std::uint32_t, std::vector<std::pair<double, double>>> error_counts;
  /// For each replicate of the learner: how its error in the log likelihood changes with the
  /// position on each parameter.
  Matrix replicate_slopes;
};

PersonFit fit_person(const SampledPopulation& population, std::size_t person,
                     const LikelihoodTable& table, const CurveLayout& curves,
                     std::span<const std::unique_ptr<const Learner>> replicates,
                     const Scheduler& scheduler);

/// Of some values that ascend, by interpolation.
double quantile_of(std::span<const double> sorted, double share);

}  // namespace gramarye
