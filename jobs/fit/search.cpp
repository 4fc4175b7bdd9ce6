#include "jobs/fit/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "grammar/vectors.hpp"
#include "jobs/fit/optimiser.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kNoiseParameters = 3;
constexpr double kWidestLogFactor = 10;

double shift_of(const FitParameter& parameter) {
  constexpr double kShare = 0.02;
  return kShare * std::min(1.0, parameter.most - parameter.least) - parameter.least;
}

void keep_best(std::vector<Scored>& solutions, std::size_t count) {
  std::ranges::stable_sort(solutions, std::greater(), &Scored::value);
  solutions.resize(std::min(count, solutions.size()));
}

}  // namespace

std::size_t Solution::own() const { return parameters.size() - (has_noise ? kNoiseParameters : 0); }

Parameters Solution::learner_parameters() const {
  Parameters own_values{.log_factors = log_factors};
  for (std::size_t i = 0; i < own(); ++i) own_values.values.push_back(parameters[i].value);
  return own_values;
}

Noise Solution::noise() const {
  if (!has_noise) return {};
  return {parameters[own()].value, parameters[own() + 1].value, parameters[own() + 2].value};
}

double Solution::coordinate(std::size_t parameter) const {
  const FitParameter& own = parameters[parameter];
  return std::log(std::clamp(own.value, own.least, own.most) + shift_of(own));
}

std::pair<double, double> Solution::range(std::size_t parameter) const {
  const FitParameter& own = parameters[parameter];
  return {std::log(own.least + shift_of(own)), std::log(own.most + shift_of(own))};
}

void Solution::move_to(std::size_t parameter, double coordinate) {
  FitParameter& own = parameters[parameter];
  const auto [low, high] = range(parameter);
  own.value = coordinate <= low    ? own.least
              : coordinate >= high ? own.most
                                   : std::exp(coordinate) - shift_of(own);
}

std::vector<std::size_t> free_parameters(const Solution& solution) {
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < solution.parameters.size(); ++i) {
    if (solution.parameters[i].free) free.push_back(i);
  }
  return free;
}

double Search::log_likelihood(const Solution& solution, Beliefs* slopes) {
  constexpr std::size_t kMostRemembered = 64;
  constexpr std::size_t kChancesRemembered = 2'000'000;
  // How many evaluations a search takes is not known, so its progress only approaches the end.
  constexpr double kUsualEvaluations = 100;
  scheduler_.heed_interrupt();
  const Parameters parameters = solution.learner_parameters();
  const auto known = std::ranges::find(recent_, parameters, &std::pair<Parameters, Beliefs>::first);
  if (known != recent_.end()) {
    std::rotate(known, known + 1, recent_.end());
  } else {
    const std::size_t room =
        kChancesRemembered / (answers_.responses.size() * answers_.classes + 1);
    if (recent_.size() > std::min(room + 1, kMostRemembered)) recent_.erase(recent_.begin());
    recent_.emplace_back(parameters, learner_.believe(answers_, parameters,
                                                      choice_ == Choice::sampling, scheduler_));
    const auto done = static_cast<double>(++evaluations_);
    scheduler_.report(done / (done + kUsualEvaluations));
  }
  return gramarye::log_likelihood(answers_, recent_.back().second, solution.noise(), slopes);
}

/// The slope is exact where the learner gives it, and by differences elsewhere.
double Search::objective(const Solution& solution, std::span<const std::size_t> free, bool weights,
                         std::span<double> slope) {
  constexpr double kStep = 1e-6;
  const bool own = !free.empty() && free[0] < solution.own();
  Beliefs slopes;
  const double value = log_likelihood(solution, own || weights ? &slopes : nullptr);
  const std::vector<double> exact =
      own ? learner_.parameter_slopes(answers_, solution.learner_parameters(), slopes, scheduler_)
          : std::vector<double>();
  // From the last, so that the noise is done while these beliefs are still remembered.
  for (std::size_t i = free.size(); i-- > 0 && !slope.empty();) {
    const double here = solution.coordinate(free[i]);
    if (free[i] < exact.size()) {
      slope[i] = exact[free[i]] * std::exp(here);
      continue;
    }
    Solution near = solution;
    const double step = here + kStep < solution.range(free[i]).second ? kStep : -kStep;
    near.move_to(free[i], here + step);
    slope[i] = (log_likelihood(near) - value) / step;
  }
  if (!weights) return value;
  const std::vector<double> by_weight =
      learner_.weight_slopes(answers_, solution.learner_parameters(), slopes, scheduler_);
  double penalty = 0;
  for (std::size_t i = 0; i < by_weight.size(); ++i) {
    const double pull = solution.log_factors[i] / std::pow(solution.factor_spread, 2);
    penalty += pull * solution.log_factors[i] / 2;
    if (!slope.empty()) slope[free.size() + i] = by_weight[i] - pull;
  }
  return value - penalty;
}

std::vector<double> Search::slope(const Solution& solution,
                                  std::span<const std::size_t> parameters) {
  std::vector<double> all(parameters.size() + solution.log_factors.size());
  objective(solution, parameters, true, all);
  return all;
}

Scored Search::climb_in(const Solution& start, std::span<const std::size_t> free, bool weights) {
  if (!free.empty() && stopped()) {
    Scored untried{-HUGE_VAL, start};
    untried.solution.at_maximum = false;
    return untried;
  }
  // Curvature grows with the responses, and the optimiser's first step expects it to be about one.
  const double scale = 1 + answers_.total() / 20;
  // Weights are fitted no more finely than sampling has fixed the likelihood.
  LocalSearch search{.tolerance = weights ? std::max(1e-3 / scale, 1e-4) : 1e-4 / scale,
                     .stopped = [this] { return stopped(); }};
  std::vector<double> point;
  for (const std::size_t i : free) {
    point.push_back(start.coordinate(i));
    search.low.push_back(start.range(i).first);
    search.high.push_back(start.range(i).second);
  }
  if (weights) append(point, start.log_factors);
  search.low.resize(point.size(), -kWidestLogFactor);
  search.high.resize(point.size(), kWidestLogFactor);
  if (point.empty()) return {log_likelihood(start), start};

  const auto solution_at = [&](std::span<const double> at) {
    Solution solution = start;
    for (std::size_t i = 0; i < free.size(); ++i) solution.move_to(free[i], at[i]);
    if (weights) std::ranges::copy(at.subspan(free.size()), solution.log_factors.begin());
    return solution;
  };
  search.objective = [&](std::span<const double> at, std::span<double> slope) {
    const double value = objective(solution_at(at), free, weights, slope);
    for (double& each : slope) each /= scale;
    return value / scale;
  };
  const LocalMaximum top = climb_from(std::move(point), search);
  Scored found{top.value * scale, solution_at(top.point)};
  found.solution.at_maximum = top.reached;
  return found;
}

Scored Search::climb(const Solution& start, bool weights) {
  return climb_in(start, free_parameters(start), weights && !start.log_factors.empty());
}

/// The noise starts afresh: from pure guessing, which suits a bad learner, no slope leads back.
Scored Search::with_best_noise(Solution solution, const Solution& start) {
  const std::vector<FitParameter> usual = noise_parameters();
  std::vector<std::size_t> noise = free_parameters(start);
  std::erase_if(noise, [&](std::size_t i) { return i < start.own(); });
  for (const std::size_t i : noise) solution.parameters[i].value = usual[i - start.own()].value;
  return climb_in(solution, noise, false);
}

/// Tries one parameter across its range. Returns the points that beat both their neighbours, but
/// for any beside `through`, which is a maximum already. All are added to `seen`.
std::vector<Scored> Search::peaks_along(std::size_t parameter, const Scored& through,
                                        const Solution& start, std::vector<Scored>& seen) {
  // The lowest steps of the scale are all next to the limit, so one point serves for them.
  constexpr std::array kShares = {0.0, 0.25, 0.4, 0.5, 0.58, 0.65, 0.72, 0.79, 0.86, 0.93, 1.0};
  constexpr double kLevel = 1e-6;
  const auto [low, high] = start.range(parameter);
  std::vector<Scored> line;
  for (std::size_t i = 0; i < kShares.size() && !stopped(); ++i) {
    Solution trial = through.solution;
    trial.move_to(parameter, std::lerp(low, high, kShares[i]));
    line.push_back(with_best_noise(std::move(trial), start));
  }
  append(seen, line);
  const double here = through.solution.coordinate(parameter);
  const auto own = line.insert(
      std::ranges::find_if(
          line, [&](const Scored& point) { return point.solution.coordinate(parameter) >= here; }),
      through);
  std::vector<Scored> peaks;
  for (auto at = line.begin(); at != line.end(); ++at) {
    const bool rises = at == line.begin() || at->value > at[-1].value + kLevel;
    const bool falls = at + 1 == line.end() || at[1].value <= at->value + kLevel;
    if (rises && falls && std::abs(at->value - own->value) > kLevel) peaks.push_back(*at);
  }
  return peaks;
}

/// Points spread evenly over the middle of the ranges, by an additive recurrence.
std::vector<Scored> Search::scatter(std::span<const std::size_t> own, const Solution& start) {
  constexpr std::size_t kPointsEach = 6;
  std::vector<Scored> points;
  for (std::size_t n = 1; n <= kPointsEach * own.size() && !stopped(); ++n) {
    Solution trial = start;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const double step =
          std::exp2(static_cast<double>(i + 1) / static_cast<double>(own.size() + 1));
      const double share = std::fmod(0.5 + step * static_cast<double>(n), 1.0);
      const auto [low, high] = start.range(own[i]);
      trial.move_to(own[i], std::lerp(low, high, 0.25 + 0.6 * share));
    }
    points.push_back(with_best_noise(std::move(trial), start));
  }
  return points;
}

std::vector<Scored> Search::maximise(const Solution& start) {
  constexpr std::size_t kStartsAtOnce = 3;
  constexpr int kMostRounds = 4;
  constexpr double kNotableGain = 1e-3;
  // No interval reaches a solution that is this much worse than the best.
  constexpr double kOutOfReach = 10;
  std::vector<std::size_t> own = free_parameters(start);
  std::erase_if(own, [&](std::size_t i) { return i >= start.own(); });
  Scored best = climb(start);
  std::vector<Scored> seen;
  const auto gains_from = [&](std::vector<Scored> starts) {
    const double before = best.value;
    keep_best(starts, kStartsAtOnce);
    for (std::size_t i = 0; i < starts.size() && !stopped(); ++i) {
      best = std::max(best, seen.emplace_back(climb(starts[i].solution)));
    }
    return best.value > before + kNotableGain;
  };
  if (own.size() > 1) gains_from(scatter(own, start));
  // A climb halts where a parameter is so large or so small that it makes no difference.
  for (int round = 0; round < (own.size() > 1 ? kMostRounds : 1); ++round) {
    std::vector<Scored> peaks;
    for (const std::size_t parameter : own) {
      append(peaks, peaks_along(parameter, best, start, seen));
    }
    if (!gains_from(std::move(peaks))) break;
  }
  if (!own.empty() && stopped()) best.solution.at_maximum = false;
  std::erase_if(seen, [&](const Scored& other) { return other.value < best.value - kOutOfReach; });
  seen.insert(seen.begin(), std::move(best));
  return seen;
}

}  // namespace gramarye
