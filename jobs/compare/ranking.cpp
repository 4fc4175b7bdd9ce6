#include "jobs/compare/ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

double sum_of(std::span<const double> parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

/// The standard error of the difference of two sums, whose parts pair off and are independent.
std::optional<double> paired_error(std::span<const double> own, std::span<const double> best) {
  const auto count = static_cast<double>(own.size());
  if (count < 2) return std::nullopt;
  const double mean = (sum_of(own) - sum_of(best)) / count;
  double squares = 0;
  for (std::size_t i = 0; i < own.size(); ++i) squares += std::pow(own[i] - best[i] - mean, 2);
  return std::sqrt(squares * count / (count - 1));
}

/// A concept that suits one model suits it for everyone, so a unit is summed over the groups.
std::vector<double> by_unit(std::span<const GroupFit> groups) {
  std::map<std::uint32_t, double> sums;
  for (const GroupFit& fit : groups) {
    for (const auto& [unit, value] : fit.held_out_units) sums[unit] += value;
  }
  return transformed(sums, [](const auto& entry) { return entry.second; });
}

std::string error_note(std::size_t units, std::size_t groups) {
  // The 97.5% points of Student's t, for 2, 3, 4, ... parts.
  constexpr std::array kStudent = {12.7, 4.3, 3.2, 2.8, 2.6, 2.4, 2.4, 2.3, 2.3};
  if (units < 2) return "one unit was held out, which gives no standard error";
  std::string note = fmt::format("standard errors are over the {} units held out", units);
  if (groups > 1) note += fmt::format(" or the {} groups, whichever is larger", groups);
  const std::size_t fewest = groups > 1 ? std::min(units, groups) : units;
  if (fewest - 2 >= kStudent.size()) return note;
  return fmt::format("{}; with so few, a clear difference is {} of them, not 2", note,
                     kStudent.at(fewest - 2));
}

}  // namespace

void rank_models(std::span<const std::vector<GroupFit>> fits, CompareResult& result) {
  std::vector<ComparedModel>& models = result.models;
  for (std::size_t m = 0; m < models.size(); ++m) {
    for (const GroupFit& fit : fits[m]) models[m].by_group.push_back(fit.held_out_log_likelihood());
  }
  const auto total = [](const ComparedModel& model) { return sum_of(model.by_group); };
  const auto best = std::ranges::max_element(models, {}, total);
  const std::vector<double> best_units = by_unit(fits[best - models.begin()]);
  // Where the units are people, the groups are conditions, which are no sample of anything.
  const bool over_groups = std::ranges::none_of(result.folds, [](const Folds& folds) {
    return folds.unit == HeldUnit::columns || folds.unit == HeldUnit::episode;
  });
  for (std::size_t m = 0; m < models.size(); ++m) {
    ComparedModel& model = models[m];
    model.difference = total(model) - total(*best);
    model.difference_error = paired_error(by_unit(fits[m]), best_units);
    if (!model.difference_error) continue;
    if (over_groups) {
      model.difference_error =
          std::max(model.difference_error, paired_error(model.by_group, best->by_group));
    }
    const double by_seed =
        std::hypot(model.quality->mcse.value_or(0), best->quality->mcse.value_or(0));
    if (model.difference == 0 ||
        2 * by_seed < std::max(-model.difference / 2, *model.difference_error))
      continue;
    result.warnings.push_back(with_hint(
        fmt::format("the Monte Carlo error of the gap between {} and {} is about {:.2g}, which is "
                    "large beside that gap and its standard error",
                    best->name, model.name, by_seed),
        "sample more, with a lower --tolerance and a higher --budget"));
  }
  if (models.size() > 1) {
    result.notes.push_back(error_note(best_units.size(), over_groups ? result.groups.size() : 1));
  }
  for (std::size_t group = 0; group < result.groups.size(); ++group) {
    const auto winner = std::ranges::max_element(
        models, {}, [&](const ComparedModel& model) { return model.by_group[group]; });
    ++winner->wins;
    result.best.push_back(winner - models.begin());
  }
}

}  // namespace gramarye
