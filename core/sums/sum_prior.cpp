#include "core/sums/sum_prior.hpp"

#include <algorithm>
#include <map>

#include "core/engines/engines.hpp"
#include "core/engines/forest.hpp"
#include "core/sums/quadrature.hpp"
#include "core/urn.hpp"

namespace gramarye::core {

std::optional<SummedPrior> sum_prior_exactly(const Problem& problem, Evaluator& evaluator,
                                             bool by_counts) {
  // A forest tells counts apart under a Dirichlet, and its weights are then numbers of trees.
  const Prior forest_prior(problem.prior.grammar(),
                           {.dirichlet = by_counts || problem.prior.dirichlet(),
                            .max_nodes = problem.prior.max_nodes()});
  const std::optional<Forest> forest = build_forest(
      {forest_prior, problem.model, problem.settings, problem.workers}, evaluator, kCheapExactWork);
  if (!forest) return std::nullopt;
  struct Total {
    Derivation best;
    double log_best = kLogZero;
    LogSum mass;
    LogSum near_limit;
  };
  std::map<std::pair<std::uint32_t, std::uint64_t>, Total> totals;
  Urn empty_urn(problem.prior);
  for (const std::uint32_t root : forest->roots) {
    const Forest::Class& made = forest->classes[root];
    Derivation tree = read_tree(forest_prior, *forest, root, [](auto /*edges*/) { return 0; });
    const double log_prior = empty_urn.log_prior(make_tree(problem.prior.grammar(), tree));
    const double log_mass = made.log_weight + (forest_prior.dirichlet() ? log_prior : 0);
    Total& total = totals[{made.meaning, by_counts ? made.counts : 0}];
    if (totals.size() > kMostClasses) return std::nullopt;
    total.mass.add(log_mass);
    if (problem.prior.near_limit(made.size)) total.near_limit.add(log_mass);
    const double gain = log_prior - total.log_best;
    if (gain < -1e-9 || (gain < 1e-9 && total.best < tree)) continue;
    total.log_best = log_prior;
    total.best = std::move(tree);
  }
  SummedPrior summed;
  for (auto& [key, total] : totals) {
    summed.classes.push_back({std::move(total.best), total.mass.log(),
                              std::exp(total.near_limit.log() - total.mass.log())});
  }
  return summed;
}

std::optional<SummedPrior> sum_prior(const Problem& problem, Evaluator& evaluator,
                                     const std::function<double(const SummedPrior&)>& error_ratio) {
  if (auto exact = sum_prior_exactly(problem, evaluator, false)) return exact;
  const Prior& prior = problem.prior;
  if (!ProbabilityProposal::suits(prior)) return std::nullopt;
  const WorkLimit limit{problem.budget() / 20, [&] { return problem.workers.halt().has_value(); }};
  const auto graph = build_meaning_graph(prior, evaluator, {limit.work / 16, limit.halted});
  const auto too_large = [&](const Tree& tree) { return tree.size() > prior.max_nodes(); };
  if (!graph || graph->roots.size() > kMostClasses ||
      std::ranges::any_of(graph->root_trees, too_large)) {
    return std::nullopt;
  }
  Quadrature quadrature(prior, *graph);
  // The first round must leave room for several more.
  const double first_share = prior.dirichlet() ? 0.25 : 1;
  if (!quadrature.begin({first_share * limit.work, limit.halted})) return std::nullopt;
  std::vector<double> ratios;
  for (bool adapted = false;;) {
    std::optional<SummedPrior> summed = quadrature.sum();
    if (!summed) return std::nullopt;
    const double ratio = error_ratio(*summed);
    if (ratio <= 1) {
      quadrature.improve_trees(*summed);
      return summed;
    }
    if (!prior.dirichlet() || !std::isfinite(ratio)) return std::nullopt;
    if (ratio > 2 && !std::exchange(adapted, true)) {
      if (!quadrature.adapt(*summed, limit)) return std::nullopt;
      continue;
    }
    // The error from the size limit does not fall with more points.
    ratios.push_back(ratio);
    if (ratios.size() > 2 && ratio > 0.9 * ratios.end()[-3]) return std::nullopt;
    // At best the errors fall in proportion to the number of points.
    if (quadrature.work_of_points() * ratio > limit.work || !quadrature.refine(limit))
      return std::nullopt;
  }
}

}  // namespace gramarye::core
