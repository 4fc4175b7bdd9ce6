#include "jobs/hierarchy/population_notes.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/fit/fit_warnings.hpp"

namespace gramarye {
namespace {

std::string name_of(const FitPlan& plan, const PopulationFit& fit,
                    const PopulationFit::Population& own) {
  std::string name = quote(fit.parameter(own.parameter).name);
  if (!own.condition || fit.model.conditions == 1) return name;
  return name + " in " + quote(plan.experiment->conditions[*own.condition]);
}

/// The names of the populations for which something holds, given their priors too.
template <class Test>
std::string populations_where(const FitPlan& plan, const PopulationFit& fit, const Test& holds) {
  std::vector<std::string> names;
  for (const PopulationFit::Population& own : fit.populations) {
    if (holds(own, fit.model.parameters[own.parameter])) names.push_back(name_of(plan, fit, own));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::vector<std::string> population_notes(const FitPlan& plan, const PopulationFit& fit) {
  std::vector<std::string> notes;
  for (const PopulationParameter& own : fit.model.parameters) {
    const auto [low, high] = own.prior_interval();
    notes.push_back(own.shared ? fmt::format("{} is shared, with a prior of {:.2g} to {:.2g} (95%)",
                                             quote(own.parameter.name), low, high)
                               : fmt::format("people are normal on the {} scale of {}; the priors "
                                             "are {:.2g} to {:.2g} (95%) for "
                                             "the median and half-normal({:.2g}) for the spread",
                                             own.parameter.scale.name(), quote(own.parameter.name),
                                             low, high, own.spread));
  }
  const std::string vague =
      populations_where(plan, fit, [](const auto& own, const PopulationParameter& prior) {
        const Scale& scale = prior.parameter.scale;
        return scale.position(own.median.high) - scale.position(own.median.low) >
               kNormalInterval * prior.width;
      });
  if (!vague.empty()) {
    notes.push_back(
        fmt::format("the interval of {} is over half as wide as the prior's, so it depends on "
                    "that; try another with --median-prior",
                    vague));
  }
  if (plan.request.fits_weights()) {
    notes.emplace_back(
        "the weights were fitted to everyone together and then held still, so the other "
        "intervals leave out their uncertainty");
  }
  if (!plan.request.curve.empty() && fit.bands.empty()) {
    notes.emplace_back(
        "the curves have no predictive intervals, which need responses that are counted and "
        "that do not follow one held rule");
  }
  return notes;
}

std::vector<std::string> population_warnings(const FitPlan& plan, const PopulationFit& fit) {
  // About one draw in a hundred from either prior lies further out.
  constexpr double kSurprising = 2.5;
  const RunSettings& settings = plan.request.settings;
  std::vector<std::string> warnings;
  if (!fit.draws.converged()) {
    warnings.push_back(with_hint(
        fmt::format(
            "not converged: the population's chains have an R-hat of up to {:.3f} and an effective "
            "size as low as {:.0f}, where they need under {} and at least {}",
            std::ranges::max(fit.draws.rhat), std::ranges::min(fit.draws.ess),
            kLargestPopulationRhat, kLeastPopulationEss),
        settings.time_limit_seconds ? "raise --time-limit or --draws"
                                    : "raise --draws or --budget"));
  }
  if (!fit.tables_hold()) {
    warnings.push_back(with_hint(
        fmt::format(
            "not converged: the likelihood was tabulated too coarsely, and is off by about {:.2g}, "
            "so the intervals may be wrong",
            std::max(fit.table_error, fit.largest_table_error)),
        settings.time_limit_seconds ? "raise --time-limit" : "fix some parameter with --set"));
  }
  const std::string noisy =
      populations_where(plan, fit, [](const auto& own, const PopulationParameter&) {
        return depends_on_seed(
            {.low = own.median.low, .high = own.median.high, .mcse = own.median.mcse});
      });
  if (!noisy.empty()) warnings.push_back(seed_warning("the median of " + noisy, "", settings));
  const std::string strained =
      populations_where(plan, fit, [&](const auto& own, const PopulationParameter& prior) {
        const double position = prior.parameter.scale.position(own.median.median);
        return std::abs(position - prior.centre) > kSurprising * prior.width ||
               (own.spread && own.spread->median > kSurprising * prior.spread);
      });
  if (!strained.empty()) {
    warnings.push_back(with_hint(
        fmt::format("the population of {} is far out in the tail of its prior, which holds it back",
                    strained),
        "widen --median-prior or --spread-prior"));
  }
  return warnings;
}

}  // namespace gramarye
