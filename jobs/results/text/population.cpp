#include <algorithm>

#include "data/cells.hpp"
#include "jobs/results/text/fit_parts.hpp"

namespace gramarye {
namespace {

std::string interval_text(const PosteriorInterval& interval) {
  return with_interval({.value = interval.median, .low = interval.low, .high = interval.high});
}

}  // namespace

std::string describe_chains(const PopulationFit& fit) {
  return fmt::format("{} of {} draws; R-hat {:.3f} or less, effective size {:.0f} or more",
                     counted(fit.draws.chains.size(), "chain"), fit.draws.chains[0].size(),
                     std::ranges::max(fit.draws.rhat), std::ranges::min(fit.draws.ess));
}

std::vector<Lines> population_tables(const Experiment& experiment, const PopulationFit& fit) {
  const auto condition = [&](std::size_t index) {
    return shorten(experiment.conditions[index], kLongestCell);
  };
  const auto population_row = [&](const PopulationFit::Population& own) {
    return Lines{fit.parameter(own.parameter).name, own.condition ? condition(*own.condition) : "",
                 interval_text(own.median), fmt::format("{:.2g}", own.median.mcse),
                 own.spread ? interval_text(*own.spread) : "shared"};
  };
  const auto contrast_row = [&](const PopulationFit::Contrast& own) {
    return Lines{fit.parameter(own.parameter).name,
                 condition(own.conditions[0]) + " less " + condition(own.conditions[1]),
                 interval_text(own.difference), fmt::format("{:.2g}", own.difference.mcse),
                 three_decimals(own.probability)};
  };
  return {listing("The population, with 95% intervals and Monte Carlo errors",
                  headed("lllll", {"", "", "median", "±", "spread"}), fit.populations, kMostRows,
                  population_row),
          listing("Contrasts between the medians",
                  headed("llllr", {"", "", "difference", "±", "P(> 0)"}), fit.contrasts, kMostRows,
                  contrast_row)};
}

}  // namespace gramarye
