#include "jobs/curve/plan.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostValues = 1000;
constexpr std::size_t kMostCurvePredictions = 5'000'000;
constexpr std::string_view kSweepHint = "write NAME=VALUES, as in --sweep b=1,2,4 or b=1..8";

void check_count(double values) {
  if (values <= kMostValues) return;
  throw InputError(fmt::format("--sweep takes at most {} values or combinations", kMostValues),
                   "choose a coarser grid, or let `gramarye fit` search for the best");
}

void add_values(std::string_view item, std::vector<double>& values) {
  const std::size_t dots = item.find("..");
  const std::optional<double> first = parse_number(item.substr(0, dots));
  if (first && dots == std::string_view::npos) return values.push_back(*first);
  const std::optional<double> last = first ? parse_number(item.substr(dots + 2)) : std::nullopt;
  if (!first || !last || *first != std::floor(*first) || *last != std::floor(*last) ||
      *first > *last) {
    throw InputError(fmt::format("--sweep: {} is neither a number nor a rising range of whole ones",
                                 quote(item)),
                     kSweepHint);
  }
  check_count(*last - *first + 1);
  for (int step = 0; step <= *last - *first; ++step) values.push_back(*first + step);
}

/// A curve for each combination of values, as yet with no episode.
std::vector<CurvePlan::Curve> combinations(const Problem& problem, const CurveRequest& request) {
  std::vector<CurvePlan::Curve> curves = {{.likelihood = problem.likelihood}};
  for (const auto& [name, values] : request.swept) {
    if (std::ranges::count(request.swept, name, &SweptParameter::name) > 1) {
      throw InputError(fmt::format("--sweep names {} twice", quote(name)),
                       "give all of its values together, separated by commas");
    }
    check_count(static_cast<double>(curves.size() * values.size()));
    std::vector<CurvePlan::Curve> grown;
    for (const CurvePlan::Curve& curve : curves) {
      for (const double value : values) {
        CurvePlan::Curve& next = grown.emplace_back(curve);
        next.values.push_back(value);
        next.likelihood.set({name, number_value(value)});
      }
    }
    curves = std::move(grown);
  }
  return curves;
}

}  // namespace

SweptParameter parse_sweep(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--sweep {} names no parameter", quote(text)), kSweepHint);
  }
  SweptParameter swept{text.substr(0, equals)};
  for (const std::string& item : split_text(text.substr(equals + 1), ',')) {
    add_values(item, swept.values);
    check_count(static_cast<double>(swept.values.size()));
  }
  return swept;
}

CurvePlan::CurvePlan(const Experiment& its_experiment, const CurveRequest& its_request)
    : experiment(its_experiment),
      request(its_request),
      components(components_of(experiment.problem, request.two_category)) {
  const std::vector<CurvePlan::Curve> each = combinations(experiment.problem, request);
  const std::uint32_t showings = request.unit == CurveUnit::block ? request.blocks : 1;
  if (request.is_family() &&
      each.size() * showings * experiment.problem.data.rows.objects.rows > kMostCurvePredictions) {
    throw InputError(
        fmt::format("these curves would make over {} predictions", kMostCurvePredictions),
        "ask for fewer blocks or values, or choose rows with --where");
  }
  for (const Episode& episode : experiment.episodes) {
    if (episode.trials() == 0) {
      throw InputError(fmt::format(
          "{}: no row {}has a label, so there are no trials to learn from",
          experiment.problem.data.reading.name,
          episode.name.empty() ? "" : fmt::format("of the concept {} ", quote(episode.name))));
    }
    std::vector<Episode::Row> rows = episode.rows;
    if (request.unit == CurveUnit::trial) {
      std::erase_if(rows,
                    [&](const Episode::Row& row) { return !experiment.problem.teaches(row.row); });
      std::ranges::stable_sort(rows, {}, &Episode::Row::after);
    }
    const std::uint32_t points = request.unit == CurveUnit::trial ? episode.trials() : showings;
    for (const Curve& curve : each)
      curves.push_back({&episode, curve.values, curve.likelihood, points, rows});
  }
}

std::uint32_t CurvePlan::trials_before(const Curve& curve, std::uint32_t point) const {
  if (request.unit == CurveUnit::trial) return point;
  return curve.episode->trials() * (request.unit == CurveUnit::block ? point : 1);
}

PosteriorRequest CurvePlan::after(const Curve& curve, std::uint32_t trials,
                                  const Component& component) const {
  PosteriorRequest asked = experiment.after(*curve.episode, trials, component);
  asked.likelihood = curve.likelihood;
  const std::vector<Observation> block = asked.examples;
  for (std::uint32_t shown = curve.episode->trials(); shown < trials;
       shown += curve.episode->trials()) {
    for (const auto& [row, trial, label] : block)
      asked.examples.push_back({row, shown + trial, label});
  }
  return asked;
}

std::span<const Episode::Row> CurvePlan::rows_at(const Curve& curve, std::uint32_t point) const {
  if (request.unit != CurveUnit::trial) return curve.rows;
  return std::ranges::equal_range(curve.rows, point, {}, &Episode::Row::after);
}

}  // namespace gramarye
