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

/// Some changes to the factors change no rule's prior, as doubling all of one nonterminal's does.
/// This is the share of each factor's prior variance that lies along those: it is no uncertainty
/// about the grammar, and a fit leaves it at zero.
std::vector<double> idle_shares(const Problem& problem) {
  constexpr double kRidge = 1e-7;
  const Grammar& grammar = problem.grammar;
  const auto factors = weight_factors(problem.document, grammar, problem.prior.dirichlet);
  std::vector<std::vector<std::size_t>> of_production(grammar.productions.size());
  Matrix uses(factors.size(), std::vector<double>(grammar.nonterminals.size()));
  std::vector<double> sizes(grammar.nonterminals.size());
  for (const Production& production : grammar.productions) ++sizes[production.parent];
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (const ProductionId id : factors[i].productions) {
      of_production[id].push_back(i);
      const NonterminalId parent = grammar.productions[id].parent;
      // A Dirichlet heeds the sum of a nonterminal's weights too.
      if (!problem.prior.dirichlet) uses[i][parent] += 1 / std::sqrt(sizes[parent]);
    }
  }
  // The inner products of what each two factors do to the log weights.
  Matrix products = transformed(
      uses, [&](const auto& own) { return transformed(apply_to(uses, own), std::negate()); });
  for (const std::vector<std::size_t>& own : of_production) {
    for (const std::size_t i : own) {
      for (const std::size_t j : own) ++products[i][j];
    }
  }
  for (std::size_t i = 0; i < factors.size(); ++i) products[i][i] += kRidge;
  const Matrix upper = cholesky(std::move(products));
  std::vector<double> shares(factors.size());
  for (std::size_t i = 0; i < factors.size(); ++i) shares[i] = kRidge * inverse_column(upper, i)[i];
  return shares;
}

}  // namespace

std::vector<double> weight_errors(const FitPlan& plan, const Learner& learner,
                                  const Answers& answers, const Solution& solution,
                                  std::span<const std::uint32_t> clusters,
                                  const Scheduler& scheduler) {
  // The parameters are given this much curvature of their own, so that one on a plateau moves by
  // no more than about the width of its range.
  constexpr double kLeastCurvature = 0.1;
  std::vector<std::size_t> moving = free_parameters(solution);
  std::erase_if(moving, [&](std::size_t i) {
    const auto [low, high] = solution.range(i);
    return std::min(solution.coordinate(i) - low, high - solution.coordinate(i)) < kCurvatureStep;
  });
  const Choice choice = plan.request.choice;
  Search search(learner, answers, choice, scheduler);
  Matrix curvature = curvature_at(search, solution, moving);
  if (curvature.empty()) return {};
  for (std::size_t i = 0; i < moving.size(); ++i) curvature[i][i] += kLeastCurvature;
  const Matrix factor = cholesky(std::move(curvature));
  if (!(factor.back().back() > 0)) return {};
  const Matrix slopes =
      cluster_slopes(learner, answers, choice, solution, moving, clusters, scheduler);
  const auto count = static_cast<double>(slopes.size());
  const double prior_variance = std::pow(solution.factor_spread, 2);
  const std::vector<double> idle = idle_shares(plan.experiment->problem);
  std::vector<double> errors;
  for (std::size_t i = moving.size(); i < factor.size(); ++i) {
    const std::vector<double> covariances = inverse_column(factor, i);
    const std::vector<double> shifts = apply_to(slopes, covariances);
    const auto of_weights = std::span(covariances).subspan(moving.size());
    const double sandwich = dot(shifts, shifts) * count / std::max(1.0, count - 1) +
                            dot(of_weights, of_weights) / prior_variance;
    const double variance =
        std::max(covariances[i], sandwich) - prior_variance * idle[errors.size()];
    errors.push_back(std::sqrt(std::max(0.0, variance)));
  }
  return errors;
}

}  // namespace gramarye
