// Draws from the posterior of a hierarchical model, given each person's likelihood.
#pragma once

#include "core/matrix.hpp"
#include "jobs/hierarchy/likelihood_table.hpp"
#include "jobs/hierarchy/population_model.hpp"

namespace gramarye {

/// Every number of the model must have an R-hat below this, and at least this effective size.
inline constexpr double kLargestPopulationRhat = 1.01;
inline constexpr double kLeastPopulationEss = 400;

struct PopulationDraws {
  /// The states of each chain.
  std::vector<Matrix> chains;
  /// For each number of a state.
  std::vector<double> rhat;
  std::vector<double> ess;
  /// How many sweeps there were from one state to the next.
  std::size_t thinning = 1;

  /// One number's draws, chain after chain.
  [[nodiscard]] std::vector<double> of(std::size_t number) const;
  [[nodiscard]] bool converged() const;
};

struct PopulationRun {
  std::uint64_t seed = 1;
  std::size_t chains = 4;
  /// From each chain.
  std::size_t draws = 1000;
  /// Until they converge the chains go on, thinned twice as much each time, up to this.
  std::size_t most_thinning = 32;
};

PopulationDraws sample_population(const PopulationModel& model,
                                  std::span<const LikelihoodTable> tables, const PopulationRun& run,
                                  Scheduler scheduler);

}  // namespace gramarye
