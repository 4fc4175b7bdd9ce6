// The hierarchical model. On its Scale, each person's value of a parameter is drawn from a normal
// population, which each condition has of its own. The population's mean has a normal prior, and
// its standard deviation, or spread, a half-normal one. A shared parameter has one value for
// everyone, with the prior of a mean.
#pragma once

#include "jobs/fit/plan.hpp"

namespace gramarye {

struct PopulationParameter {
  /// With the prior's median as its value.
  FitParameter parameter;
  /// Its place in a Solution.
  std::size_t index = 0;
  bool shared = false;
  /// The prior of the mean.
  double centre = 0;
  double width = 1.5;
  /// The scale of the spread's prior.
  double spread = 1;

  /// The values between which 95% of the median's prior lies.
  [[nodiscard]] std::pair<double, double> prior_interval() const {
    return {parameter.scale.value(centre - kNormalInterval * width),
            parameter.scale.value(centre + kNormalInterval * width)};
  }
};

/// A state of the model is a list of numbers: for each parameter, the mean and the spread of each
/// condition, and then each person's position. Those of a shared parameter repeat its one position,
/// with spreads of zero.
struct PopulationModel {
  std::vector<PopulationParameter> parameters;
  std::size_t conditions = 1;
  std::vector<std::uint32_t> condition_of_person;

  [[nodiscard]] std::size_t people() const { return condition_of_person.size(); }
  [[nodiscard]] std::size_t size() const { return mean_at(parameters.size(), 0); }
  [[nodiscard]] std::size_t mean_at(std::size_t parameter, std::size_t condition) const {
    return parameter * (2 * conditions + people()) + condition;
  }
  [[nodiscard]] std::size_t spread_at(std::size_t parameter, std::size_t condition) const {
    return mean_at(parameter, conditions + condition);
  }
  [[nodiscard]] std::size_t person_at(std::size_t parameter, std::size_t person) const {
    return mean_at(parameter, 2 * conditions + person);
  }

  /// With its free parameters moved to these positions, or to the nearest end of their ranges.
  [[nodiscard]] Solution solution_at(Solution solution, std::span<const double> positions) const;
};

/// Of the free parameters of `start`. Throws InputError for options that do not suit them.
PopulationModel make_population_model(const FitPlan& plan, const Solution& start);

}  // namespace gramarye
