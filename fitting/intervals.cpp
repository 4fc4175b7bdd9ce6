// Profile-likelihood intervals. Curvature alone misleads near a limit of a parameter's range, which
// is where one person's fit often lies; but it gives the direction in which to look, and with many
// responses that is so nearly right that the other parameters need no refitting.
#include <algorithm>
#include <cmath>

#include "fitting/search.hpp"

namespace gramarye {
namespace {

using Matrix = std::vector<std::vector<double>>;

constexpr double kDeviations = 1.959964;
constexpr double kProbe = 0.02;
/// Within this distance on the scale of the search, the likelihood is taken to be quadratic.
constexpr double kNear = 0.15;

/// Minus the second derivatives, by differences. None of the parameters is near a limit.
Matrix curvature(Search& search, const Solution& top, std::span<const std::size_t> inner) {
  const auto at = [&](std::size_t i, double first, std::size_t j, double second) {
    Solution near = top;
    if (first != 0) near.move_to(inner[i], top.coordinate(inner[i]) + first);
    if (second != 0) near.move_to(inner[j], top.coordinate(inner[j]) + second);
    return search.log_likelihood(near) / (kProbe * kProbe);
  };
  const double centre = search.log_likelihood(top) / (kProbe * kProbe);
  Matrix matrix(inner.size(), std::vector<double>(inner.size()));
  std::vector<double> ahead;
  for (std::size_t i = 0; i < inner.size(); ++i) {
    ahead.push_back(at(i, kProbe, i, 0));
    matrix[i][i] = 2 * centre - ahead[i] - at(i, -kProbe, i, 0);
    for (std::size_t j = 0; j < i; ++j) {
      matrix[i][j] = matrix[j][i] = ahead[i] + ahead[j] - centre - at(i, kProbe, j, kProbe);
    }
  }
  return matrix;
}

/// Inverts it in place, by sweeping; false unless it is positive definite.
bool invert(Matrix& matrix) {
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const double pivot = std::exchange(matrix[k][k], 1);
    if (!(pivot > 0)) return false;
    for (double& entry : matrix[k]) entry /= pivot;
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      if (i == k) continue;
      const double factor = std::exchange(matrix[i][k], 0);
      for (std::size_t j = 0; j < matrix.size(); ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  return true;
}

/// The line along which one parameter's interval is sought.
struct Ridge {
  std::size_t parameter = 0;
  /// How far each parameter moves as this one moves by one, if the curvature shows it.
  std::vector<std::pair<std::size_t, double>> followers;
  double step = kNear;
  bool trusted = false;
};

Solution find_end(Search& search, const Solution& top, double peak, const Ridge& ridge,
                  double direction) {
  constexpr int kMostTries = 10;
  constexpr double kCloseEnough = 0.02;
  const double start = top.coordinate(ridge.parameter);
  const auto [low, high] = top.range(ridge.parameter);
  const double room = direction > 0 ? high - start : start - low;
  // Distances, and how many standard deviations each proved to be.
  std::pair within(0.0, 0.0);
  std::pair beyond(HUGE_VAL, 0.0);
  double distance = std::min(ridge.step, room);
  Solution end = top;
  for (int tries = 0; tries < kMostTries && room > 0; ++tries) {
    end = top;
    end.move_to(ridge.parameter,
                distance == room ? direction * HUGE_VAL : start + direction * distance);
    end.parameters[ridge.parameter].free = false;
    const bool near = ridge.trusted && distance <= kNear;
    for (const auto& [other, slope] : ridge.followers) {
      end.move_to(other, top.coordinate(other) + slope * direction * std::min(distance, kNear));
    }
    const double value = near ? search.log_likelihood(end) : search.climb(end, false);
    const double deviations = std::sqrt(2 * std::max(0.0, peak - value));
    if (std::abs(deviations - kDeviations) < kCloseEnough) break;
    if (deviations < kDeviations && distance == room) break;
    (deviations < kDeviations ? within : beyond) = {distance, deviations};
    if (std::isinf(beyond.first)) {
      distance = std::min(room, distance * std::min(4.0, kDeviations / deviations));
      continue;
    }
    const double share = (kDeviations - within.second) / (beyond.second - within.second);
    distance = within.first + (beyond.first - within.first) * std::clamp(share, 0.05, 0.95);
  }
  return end;
}

}  // namespace

std::vector<Guess> add_intervals(Search& search, Solution& solution) {
  const Solution top = solution;
  const std::vector<std::size_t> free = free_parameters(top);
  std::vector<std::size_t> inner;
  std::ranges::copy_if(free, std::back_inserter(inner), [&](std::size_t i) {
    const auto [low, high] = top.range(i);
    return low + kProbe < top.coordinate(i) && top.coordinate(i) < high - kProbe;
  });
  Matrix covariance = curvature(search, top, inner);
  const bool curved = invert(covariance);
  const double peak = search.log_likelihood(top);
  std::vector<Guess> guesses;
  for (const std::size_t parameter : free) {
    Ridge ridge{parameter};
    const std::size_t at = std::ranges::find(inner, parameter) - inner.begin();
    if (curved && at < inner.size()) {
      ridge.step = std::min(1.0, kDeviations * std::sqrt(covariance[at][at]));
      ridge.trusted = true;
      for (std::size_t i = 0; i < inner.size(); ++i) {
        if (i != at) ridge.followers.emplace_back(inner[i], covariance[i][at] / covariance[at][at]);
      }
    }
    const Solution low = find_end(search, top, peak, ridge, -1);
    const Solution high = find_end(search, top, peak, ridge, 1);
    if (search.interrupted()) break;
    solution.parameters[parameter].low = low.parameters[parameter].value;
    solution.parameters[parameter].high = high.parameters[parameter].value;
    for (const Solution* end : {&low, &high}) {
      const double distance = std::abs(end->coordinate(parameter) - top.coordinate(parameter));
      if (parameter < top.own() && distance > 2 * kNear) guesses.push_back(end->guess());
    }
  }
  return guesses;
}

}  // namespace gramarye
