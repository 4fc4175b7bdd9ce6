#include "jobs/fit/weight_errors.hpp"

#include <map>

#include "core/matrix.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr double kCurvatureStep = 1e-3;

/// Minus the second derivatives, by differences of the slope. Empty if time ran out.
Matrix curvature_at(Search& search, const Solution& solution, std::span<const std::size_t> moving) {
  const std::vector<double> here = search.slope(solution, moving);
  Matrix curvature;
  for (std::size_t i = 0; i < here.size(); ++i) {
    if (search.stopped()) return {};
    Solution near = solution;
    if (i < moving.size()) {
      near.move_to(moving[i], solution.coordinate(moving[i]) + kCurvatureStep);
    } else {
      near.log_factors[i - moving.size()] += kCurvatureStep;
    }
    std::vector<double>& row = curvature.emplace_back(search.slope(near, moving));
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = (here[j] - row[j]) / kCurvatureStep;
    for (std::size_t j = 0; j < i; ++j) row[j] = curvature[j][i] = (row[j] + curvature[j][i]) / 2;
  }
  return curvature;
}

/// The slope of each cluster's log likelihood, less their mean. Many clusters are merged into few.
Matrix cluster_slopes(const Learner& learner, const Answers& answers, Choice choice,
                      Solution solution, std::span<const std::size_t> moving,
                      std::span<const std::uint32_t> clusters, const Scheduler& scheduler) {
  constexpr std::size_t kMostClusters = 128;
  solution.factor_spread = HUGE_VAL;
  std::map<std::uint32_t, std::size_t> numbers;
  std::vector<std::size_t> of_response(answers.responses.size());
  for (const std::span<const ResponseBlock> blocks : answers.episodes()) {
    const auto entry = numbers.try_emplace(clusters[blocks[0].episode], numbers.size()).first;
    std::fill(of_response.begin() + blocks[0].first, of_response.begin() + blocks.back().last,
              entry->second);
  }
  const std::size_t count = std::min(kMostClusters, numbers.size());
  Matrix slopes;
  // The variance of bare proportions would be fitted afresh in each cluster.
  while (answers.tallying != Tallying::proportions && count > 1 && slopes.size() < count) {
    const Answers own = answers.only(
        [&](std::size_t i) { return of_response[i] * count / numbers.size() == slopes.size(); });
    slopes.push_back(Search(learner, own, choice, scheduler).slope(solution, moving));
  }
  for (std::size_t i = 0; !slopes.empty() && i < slopes[0].size(); ++i) {
    const double total = total_of(slopes, [&](const auto& slope) { return slope[i]; });
    for (std::vector<double>& slope : slopes) slope[i] -= total / static_cast<double>(count);
  }
  return slopes;
}

}  // namespace

std::vector<double> weight_errors(const Learner& learner, const Answers& answers, Choice choice,
                                  const Solution& solution, std::span<const std::uint32_t> clusters,
                                  const Scheduler& scheduler) {
  // The parameters are given this much curvature of their own, so that one on a plateau moves by
  // no more than about the width of its range.
  constexpr double kLeastCurvature = 0.1;
  std::vector<std::size_t> moving = free_parameters(solution);
  std::erase_if(moving, [&](std::size_t i) {
    const auto [low, high] = solution.range(i);
    return std::min(solution.coordinate(i) - low, high - solution.coordinate(i)) < kCurvatureStep;
  });
  Search search(learner, answers, choice, scheduler);
  Matrix curvature = curvature_at(search, solution, moving);
  if (curvature.empty()) return {};
  for (std::size_t i = 0; i < moving.size(); ++i) curvature[i][i] += kLeastCurvature;
  const Matrix factor = cholesky(std::move(curvature));
  if (!(factor.back().back() > 0)) return {};
  const Matrix slopes =
      cluster_slopes(learner, answers, choice, solution, moving, clusters, scheduler);
  const auto count = static_cast<double>(slopes.size());
  std::vector<double> errors;
  for (std::size_t i = moving.size(); i < factor.size(); ++i) {
    std::vector<double> unit(factor.size());
    unit[i] = 1;
    const std::vector<double> covariances = solve_cholesky(factor, std::move(unit));
    const std::vector<double> shifts = apply_to(slopes, covariances);
    const auto of_weights = std::span(covariances).subspan(moving.size());
    const double sandwich = dot(shifts, shifts) * count / std::max(1.0, count - 1) +
                            dot(of_weights, of_weights) / std::pow(solution.factor_spread, 2);
    errors.push_back(std::sqrt(std::max(covariances[i], sandwich)));
  }
  return errors;
}

}  // namespace gramarye
