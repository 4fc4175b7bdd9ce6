// A hierarchical posterior as medians, intervals and contrasts, each on its parameter's own scale.
#pragma once

#include "jobs/hierarchy/person_fit.hpp"

namespace gramarye {

/// Each person is a column in the table of draws, so with more than this only the population is.
inline constexpr std::size_t kMostPeopleInDraws = 400;

/// A posterior's median, and its central 95% interval.
struct PosteriorInterval {
  double median = 0;
  double low = 0;
  double high = 0;
  /// How far the median would vary with the seed, through the chains and any sampled rules.
  double mcse = 0;
};

struct PopulationFit {
  struct Population {
    /// Among the model's parameters.
    std::size_t parameter = 0;
    /// None for a parameter that is shared.
    std::optional<std::size_t> condition;
    PosteriorInterval median;
    /// On the parameter's Scale.
    std::optional<PosteriorInterval> spread;
    /// The worse of those of the median and the spread.
    double rhat = 1;
    double ess = 0;
  };
  struct Contrast {
    std::size_t parameter = 0;
    std::array<std::size_t, 2> conditions{};
    /// The first's median less the second's, and the probability that this is above zero.
    PosteriorInterval difference;
    double probability = 0;
  };

  PopulationModel model;
  PopulationDraws draws;
  std::vector<Population> populations;
  std::vector<Contrast> contrasts;
  /// The standard deviation over draws of the tables' error in the whole log likelihood, and the
  /// largest of the same for one person.
  double table_error = 0;
  double largest_table_error = 0;
  /// For each point of the curves, as in ErrorCurves::Point; empty if they cannot be had.
  std::vector<std::pair<double, double>> bands;

  [[nodiscard]] bool tables_hold() const;
  [[nodiscard]] bool converged() const { return draws.converged() && tables_hold(); }
  [[nodiscard]] const FitParameter& parameter(std::size_t index) const {
    return model.parameters[index].parameter;
  }
  /// Each draw of a number of the state, on the scale of its parameter.
  [[nodiscard]] std::vector<double> values_of(std::size_t parameter, std::size_t number) const;
};

/// Fills in the rest of a fit that has its model and draws, and each person's intervals.
void summarise_population(PopulationFit& fit, std::span<PersonFit> people,
                          const Scheduler& scheduler);

/// PopulationFit::bands, by a normal approximation. `responses` has how many each point has.
std::vector<std::pair<double, double>> predictive_bands(std::span<const PersonFit> people,
                                                        std::span<const double> responses);

}  // namespace gramarye
