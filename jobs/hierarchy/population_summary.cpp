#include "jobs/hierarchy/population_summary.hpp"

#include <algorithm>
#include <numeric>

#include "core/exec/pieces.hpp"
#include "core/summaries/diagnostics.hpp"

namespace gramarye {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  return total_of(values, [&](double value) { return (value - mean) * (value - mean); }) /
         static_cast<double>(values.size() - 1);
}

/// For each replicate of the learner and each draw: how much more the replicate favours that draw
/// than the average one, to first order.
Matrix replicate_tilts(const PopulationFit& fit, std::span<const PersonFit> people) {
  Matrix tilts(people[0].replicate_slopes.size());
  for (std::size_t k = 0; k < tilts.size(); ++k) {
    std::vector<double> slopes(fit.model.size());
    for (std::size_t person = 0; person < people.size(); ++person) {
      for (std::size_t i = 0; i < fit.model.parameters.size(); ++i) {
        slopes[fit.model.person_at(i, person)] = people[person].replicate_slopes[k][i];
      }
    }
    for (const Matrix& states : fit.draws.chains) append(tilts[k], apply_to(states, slopes));
    const double mean = mean_of(tilts[k]);
    for (double& tilt : tilts[k]) tilt -= mean;
  }
  return tilts;
}

/// The error of a median is first found as that of the share of the posterior below it.
PosteriorInterval interval_of(const std::vector<double>& values, std::size_t chains,
                              const Matrix& tilts) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const double median = quantile_of(sorted, 0.5);
  const std::vector<double> below =
      transformed(values, [&](double value) { return value < median ? 1.0 : 0.0; });
  core::Traces traces(chains);
  for (std::size_t i = 0; i < below.size(); ++i)
    traces[i * chains / below.size()].push_back(below[i]);
  double variance = 0.25 / core::bulk_ess(traces);
  for (const double sum : apply_to(tilts, below)) {
    variance +=
        std::pow(sum / static_cast<double>(below.size()), 2) / static_cast<double>(tilts.size());
  }
  // In the tails quantiles say little, so a large error is scaled up from the quartiles.
  const double reach = std::min(0.25, std::sqrt(variance));
  const double slope =
      (quantile_of(sorted, 0.5 + reach) - quantile_of(sorted, 0.5 - reach)) / (2 * reach);
  return {median, quantile_of(sorted, 0.025), quantile_of(sorted, 0.975),
          slope * std::sqrt(variance)};
}

void add_populations(PopulationFit& fit, std::size_t parameter, const Matrix& tilts) {
  const PopulationModel& model = fit.model;
  const PopulationDraws& draws = fit.draws;
  const auto interval = [&](const std::vector<double>& values) {
    return interval_of(values, draws.chains.size(), tilts);
  };
  const bool shared = model.parameters[parameter].shared;
  for (std::size_t condition = 0; condition < (shared ? 1 : model.conditions); ++condition) {
    const std::size_t mean = model.mean_at(parameter, condition);
    const std::size_t spread = shared ? mean : model.spread_at(parameter, condition);
    const std::vector<double> medians = fit.values_of(parameter, mean);
    fit.populations.push_back({parameter, shared ? std::nullopt : std::optional(condition),
                               interval(medians),
                               shared ? std::nullopt : std::optional(interval(draws.of(spread))),
                               std::max(draws.rhat[mean], draws.rhat[spread]),
                               std::min(draws.ess[mean], draws.ess[spread])});
    for (std::size_t other = condition + 1; !shared && other < model.conditions; ++other) {
      std::vector<double> gaps = fit.values_of(parameter, model.mean_at(parameter, other));
      std::ranges::transform(medians, gaps, gaps.begin(), std::minus());
      const double above =
          mean_of(transformed(gaps, [](double gap) { return gap > 0 ? 1.0 : 0.0; }));
      fit.contrasts.push_back({parameter, {condition, other}, interval(gaps), above});
    }
  }
}

}  // namespace

bool PopulationFit::tables_hold() const {
  // An error that varies by s over the posterior moves no mean by more than s standard deviations,
  // and the errors of many people mostly cancel.
  constexpr double kForOne = 0.2;
  constexpr double kForAll = 0.5;
  return largest_table_error < kForOne && table_error < kForAll;
}

std::vector<double> PopulationFit::values_of(std::size_t parameter, std::size_t number) const {
  const Scale& scale = model.parameters[parameter].parameter.scale;
  return transformed(draws.of(number), [&](double position) { return scale.value(position); });
}

void summarise_population(PopulationFit& fit, std::span<PersonFit> people,
                          const Scheduler& scheduler) {
  const Matrix tilts = replicate_tilts(fit, people);
  const std::size_t count = fit.model.parameters.size();
  for (std::size_t i = 0; i < count; ++i) add_populations(fit, i, tilts);
  const std::vector<PosteriorInterval> intervals =
      run_small_pieces(scheduler, people.size() * count, [&](std::size_t at) {
        return interval_of(fit.values_of(at % count, fit.model.person_at(at % count, at / count)),
                           fit.draws.chains.size(), tilts);
      });
  for (std::size_t at = 0; at < intervals.size(); ++at) {
    Solution& solution = people[at / count].findings.fit.solution;
    FitParameter& own = solution.parameters[fit.model.parameters[at % count].index];
    const auto [median, low, high, mcse] = intervals[at];
    std::tie(own.value, own.low, own.high, own.mcse) = std::tie(median, low, high, mcse);
  }
  std::vector<double> errors(people[0].table_errors.size());
  for (const PersonFit& person : people) {
    std::ranges::transform(errors, person.table_errors, errors.begin(), std::plus());
    fit.largest_table_error =
        std::max(fit.largest_table_error, std::sqrt(variance_of(person.table_errors)));
  }
  fit.table_error = std::sqrt(variance_of(errors));
}

std::vector<std::pair<double, double>> predictive_bands(std::span<const PersonFit> people,
                                                        std::span<const double> responses) {
  const std::size_t draws = people[0].table_errors.size();
  Matrix means(responses.size(), std::vector<double>(draws));
  std::vector<double> variances(responses.size());
  for (const PersonFit& person : people) {
    for (const auto& [point, counts] : person.error_counts) {
      for (std::size_t draw = 0; draw < draws; ++draw) {
        means[point][draw] += counts[draw].first;
        variances[point] += counts[draw].second / static_cast<double>(draws);
      }
    }
  }
  std::vector<std::pair<double, double>> bands;
  for (std::size_t point = 0; point < responses.size(); ++point) {
    const double mean = mean_of(means[point]);
    const double reach = kNormalInterval * std::sqrt(variances[point] + variance_of(means[point]));
    bands.emplace_back(std::max(0.0, (mean - reach) / responses[point]),
                       std::min(1.0, (mean + reach) / responses[point]));
  }
  return bands;
}

}  // namespace gramarye
