#include "jobs/curve/sweep_plan.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostValues = 1000;
constexpr std::size_t kMostPredictions = 5'000'000;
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

std::size_t index_of(const LikelihoodInfo& info, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(info.parameters.size());
  for (const auto& parameter : info.parameters) names.push_back(parameter.name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw InputError(
      fmt::format("--sweep: the likelihood `{}` has no parameter {}", info.name, quote(name)),
      names.empty() ? "it has none" : "it has " + list_some(names));
}

/// A curve for each combination of values, as yet with no episode.
std::vector<PlannedCurve> combinations(const Problem& problem, const SweepRequest& request) {
  const LikelihoodInfo& info = problem.registry->likelihood(problem.likelihood);
  std::vector<PlannedCurve> curves = {{.parameters = parameter_values(info, problem.likelihood)}};
  for (const auto& [name, values] : request.swept) {
    if (std::ranges::count(request.swept, name, &SweptParameter::name) > 1) {
      throw InputError(fmt::format("--sweep names {} twice", quote(name)),
                       "give all of its values together, separated by commas");
    }
    const std::size_t index = index_of(info, name);
    check_count(static_cast<double>(curves.size() * values.size()));
    std::vector<PlannedCurve> grown;
    for (const PlannedCurve& curve : curves) {
      for (const double value : values) {
        PlannedCurve& next = grown.emplace_back(curve);
        next.values.push_back(value);
        next.parameters[index] = value;
        // It refuses a value out of range.
        parameter_values(info, directive_of(info, next.parameters));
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
  for (std::size_t start = equals + 1; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    add_values(std::string_view(text).substr(start, end - start), swept.values);
    check_count(static_cast<double>(swept.values.size()));
    start = end + 1;
  }
  return swept;
}

std::vector<PlannedCurve> plan_curves(const Experiment& experiment, const SweepRequest& request) {
  const std::vector<PlannedCurve> each = combinations(experiment.problem, request);
  const std::uint32_t showings = request.unit == CurveUnit::block ? request.blocks : 1;
  if (each.size() * showings * experiment.problem.data.rows.objects.rows > kMostPredictions) {
    throw InputError(fmt::format("these curves would make over {} predictions", kMostPredictions),
                     "ask for fewer blocks or values, or choose rows with --where");
  }
  std::vector<PlannedCurve> curves;
  for (const Episode& episode : experiment.episodes) {
    if (episode.trials() == 0) {
      throw InputError(fmt::format(
          "{}: no row {}has a label, so there are no trials to learn from", experiment.table.name,
          episode.name.empty() ? "" : fmt::format("of the concept {} ", quote(episode.name))));
    }
    for (PlannedCurve curve : each) {
      curve.episode = &episode;
      curve.points = request.unit == CurveUnit::trial ? episode.trials() : showings;
      curves.push_back(std::move(curve));
    }
  }
  return curves;
}

PosteriorRequest request_at(const Pools& pools, const PlannedCurve& curve, CurveUnit unit,
                            std::uint32_t point, bool opposite) {
  const std::uint32_t trials = curve.episode->trials();
  PosteriorRequest posterior_request =
      pools.request_for(*curve.episode, unit == CurveUnit::trial ? point : trials, opposite);
  posterior_request.parameters = curve.parameters;
  if (unit != CurveUnit::block) return posterior_request;
  // Trials are numbered on through the blocks, for a likelihood that forgets the older ones.
  const std::vector<Observation> block = std::exchange(posterior_request.examples, {});
  for (std::uint32_t showing = 0; showing < point; ++showing) {
    for (const Observation& example : block) {
      posterior_request.examples.push_back(
          {example.row, example.trial + showing * trials, example.label});
    }
  }
  return posterior_request;
}

std::vector<Episode::Row> rows_at(const Problem& problem, const Episode& episode, CurveUnit unit,
                                  std::uint32_t point) {
  std::vector<Episode::Row> rows;
  std::ranges::copy_if(episode.rows, std::back_inserter(rows), [&](const Episode::Row& row) {
    return unit != CurveUnit::trial ||
           (row.after == point && !std::isnan(problem.labels.data[row.row]));
  });
  return rows;
}

}  // namespace gramarye
