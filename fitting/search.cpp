#include "fitting/search.hpp"

#include <algorithm>
#include <cmath>
#include <exception>

#include <nlopt.h>

namespace gramarye {
namespace {

constexpr std::size_t kNoiseParameters = 3;
constexpr double kWidestLogFactor = 10;

double shift_of(const FitParameter& parameter) {
  constexpr double kShare = 0.02;
  return kShare * std::min(1.0, parameter.most - parameter.least) - parameter.least;
}

using Objective = std::function<double(std::span<const double> point, std::span<double> slope)>;

/// L-BFGS within bounds. The objective is to keep the best point that it is shown.
void maximise(const Objective& objective, std::vector<double> point, const std::vector<double>& low,
              const std::vector<double>& high, double tolerance,
              const std::function<bool()>& stopped) {
  constexpr int kMostEvaluations = 200;
  struct Call {
    const Objective& objective;
    const std::function<bool()>& stopped;
    std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser;
    std::exception_ptr failure;
  };
  const auto size = static_cast<unsigned>(point.size());
  Call call{objective, stopped, {nlopt_create(NLOPT_LD_LBFGS, size), nlopt_destroy}};
  nlopt_opt optimiser = call.optimiser.get();
  if (optimiser == nullptr) throw std::bad_alloc();
  const auto evaluate = [](unsigned count, const double* at, double* slope, void* data) {
    Call& own = *static_cast<Call*>(data);
    double value = 0;
    try {
      value = own.objective({at, count}, {slope, slope != nullptr ? count : 0});
    } catch (...) {
      own.failure = std::current_exception();
    }
    if (own.failure || own.stopped()) nlopt_force_stop(own.optimiser.get());
    return value;
  };
  nlopt_set_max_objective(optimiser, evaluate, &call);
  nlopt_set_lower_bounds(optimiser, low.data());
  nlopt_set_upper_bounds(optimiser, high.data());
  nlopt_set_ftol_abs(optimiser, tolerance);
  nlopt_set_maxeval(optimiser, kMostEvaluations);
  nlopt_set_vector_storage(optimiser, kMostEvaluations);
  double value = 0;
  // Its verdict is not needed: a line search that rounding defeats has arrived all the same.
  nlopt_optimize(optimiser, point.data(), &value);
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace

std::size_t Solution::own() const { return parameters.size() - kNoiseParameters; }

Guess Solution::guess() const {
  Guess guess{.log_factors = log_factors};
  for (std::size_t i = 0; i < own(); ++i) guess.values.push_back(parameters[i].value);
  return guess;
}

Noise Solution::noise() const {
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

bool Search::interrupted() const { return share_.monitor.stopping(); }

double Search::log_likelihood(const Solution& solution, Beliefs* slopes) {
  constexpr std::size_t kRemembered = 8;
  const Guess guess = solution.guess();
  auto known = std::ranges::find(recent_, guess, &std::pair<Guess, Beliefs>::first);
  if (known == recent_.end()) {
    if (recent_.size() == kRemembered) recent_.erase(recent_.begin());
    recent_.emplace_back(guess,
                         learner_.believe(answers_, guess, choice_ == Choice::sampling, share_));
    known = recent_.end() - 1;
  }
  return gramarye::log_likelihood(answers_, known->second, solution.noise(), slopes);
}

/// The slope is by differences in the few parameters, and exact in the many weights.
double Search::objective(Solution& solution, std::span<const std::size_t> free, bool weights,
                         std::span<double> slope) {
  constexpr double kStep = 1e-6;
  Beliefs slopes;
  const double value = log_likelihood(solution, weights ? &slopes : nullptr);
  // From the last, so that the noise is done while these beliefs are still remembered.
  for (std::size_t i = free.size(); i-- > 0 && !slope.empty();) {
    Solution near = solution;
    const double here = solution.coordinate(free[i]);
    const double step = here + kStep < solution.range(free[i]).second ? kStep : -kStep;
    near.move_to(free[i], here + step);
    slope[i] = (log_likelihood(near) - value) / step;
  }
  if (!weights) return value;
  const std::vector<double> by_weight =
      learner_.weight_slopes(answers_, solution.guess(), slopes, share_);
  double penalty = 0;
  for (std::size_t i = 0; i < by_weight.size(); ++i) {
    const double pull = solution.log_factors[i] / std::pow(solution.factor_spread, 2);
    penalty += pull * solution.log_factors[i] / 2;
    if (!slope.empty()) slope[free.size() + i] = by_weight[i] - pull;
  }
  return value - penalty;
}

double Search::climb_in(Solution& solution, std::span<const std::size_t> free, bool weights) {
  std::vector<double> start;
  std::vector<double> low;
  std::vector<double> high;
  for (const std::size_t i : free) {
    start.push_back(solution.coordinate(i));
    low.push_back(solution.range(i).first);
    high.push_back(solution.range(i).second);
  }
  if (weights) start.insert(start.end(), solution.log_factors.begin(), solution.log_factors.end());
  low.resize(start.size(), -kWidestLogFactor);
  high.resize(start.size(), kWidestLogFactor);
  if (start.empty()) return log_likelihood(solution);

  // Curvature grows with the responses, and the optimiser's first step expects it to be about one.
  const double scale = 1 + answers_.total() / 20;
  double best = -HUGE_VAL;
  Solution trial = solution;
  const auto evaluate = [&](std::span<const double> point, std::span<double> slope) {
    for (std::size_t i = 0; i < free.size(); ++i) trial.move_to(free[i], point[i]);
    if (weights) std::ranges::copy(point.subspan(free.size()), trial.log_factors.begin());
    const double value = objective(trial, free, weights, slope);
    if (value > best) {
      best = value;
      solution = trial;
    }
    for (double& each : slope) each /= scale;
    return value / scale;
  };
  // Weights are fitted no more finely than sampling has fixed the likelihood.
  const double tolerance = weights ? std::max(1e-3 / scale, 1e-4) : 1e-3 / scale;
  maximise(evaluate, start, low, high, tolerance, [this] { return interrupted(); });
  return best;
}

double Search::climb(Solution& solution, bool weights) {
  return climb_in(solution, free_parameters(solution), weights && !solution.log_factors.empty());
}

void Search::survey(Solution& solution) {
  constexpr int kPoints = 8;
  const std::vector<std::size_t> free = free_parameters(solution);
  const auto split = std::ranges::lower_bound(free, solution.own());
  const std::span<const std::size_t> noise(split, free.end());
  const Solution fresh = solution;
  double best = climb_in(solution, noise, false);
  for (const std::size_t parameter : std::span(free.begin(), split)) {
    const auto [low, high] = solution.range(parameter);
    for (int point = 0; point < kPoints && !interrupted(); ++point) {
      Solution trial = solution;
      for (const std::size_t i : noise) trial.parameters[i] = fresh.parameters[i];
      trial.move_to(parameter, low + (high - low) * (point + 1.5) / (kPoints + 1));
      if (const double value = climb_in(trial, noise, false); value > best) {
        best = value;
        solution = std::move(trial);
      }
    }
  }
}

}  // namespace gramarye
