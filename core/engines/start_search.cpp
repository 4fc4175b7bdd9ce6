#include "core/engines/start_search.hpp"

#include "core/moves/moves.hpp"

namespace gramarye::core {
namespace {

constexpr int kStepsBetweenChecks = 200;
constexpr int kStepsBetweenPolls = 20;
/// A climb ends after this many steps with no better score, or when it has taken this share of the
/// run's budget.
constexpr std::uint64_t kPatience = 20'000;
constexpr double kBudgetShare = 0.004;
constexpr double kNearbySearchWork = 1.5e8;
constexpr std::size_t kNearbyTrees = 4096;

void climb(const Problem& problem, const Mixture& mixture, Kernel& kernel, Walker& walker,
           std::uint64_t steps, std::uint64_t patience) {
  walker.score = kernel.evaluator->score(walker.nodes.view(), {}, kNoFloor);
  const double work_limit = static_cast<double>(kernel.work()) + kBudgetShare * problem.budget();
  double best = walker.score;
  for (std::uint64_t done = 0, end = std::min(steps, patience); done < end;
       done += kStepsBetweenChecks) {
    const std::uint64_t before = kernel.work();
    if (static_cast<double>(before) > work_limit) return;
    for (int step = 0; step < kStepsBetweenChecks; step += kStepsBetweenPolls) {
      if (problem.workers.halt()) return;
      mixture.apply(kernel, walker, 1, kStepsBetweenPolls);
    }
    problem.workers.spend(kernel.work() - before);
    if (walker.score <= best) continue;
    best = walker.score;
    end = std::min(steps, done + patience);
  }
}

}  // namespace

std::vector<StartTree> search_for_starts(const Problem& problem, const Mixture& mixture,
                                         Kernel& kernel, std::uint64_t steps) {
  std::vector<StartTree> starts;
  Evaluator& undistorted = *kernel.evaluator;
  for (const std::unique_ptr<Evaluator>& distorted : problem.model.distorted_evaluators()) {
    Walker walker(problem.prior);
    kernel.use(*distorted);
    kernel.start(walker, redraw_by_weights);
    climb(problem, mixture, kernel, walker, steps, kPatience);
    kernel.own_work += distorted->work;
    kernel.use(undistorted);
    climb(problem, mixture, kernel, walker, steps / 4, kPatience / 4);
    const TreeView tree = walker.tree();
    starts.push_back({Tree(tree.begin(), tree.end()), walker.score,
                      walker.score + Urn(problem.prior).log_probability(tree)});
  }
  std::ranges::stable_sort(starts, {}, &StartTree::log_posterior);
  return starts;
}

BestTrees search_near(const Problem& problem, const Sites& sites, const Mixture& mixture,
                      std::span<const Derivation> starts) {
  constexpr int kStepsBetweenOffers = 4;
  const std::unique_ptr<Evaluator> evaluator = problem.evaluator();
  Kernel kernel(sites, *evaluator, Random(problem.settings.seed, Stream::nearby_search));
  Walker walker(problem.prior);
  BestTrees met(problem.prior, kNearbyTrees);
  double work_limit = 0;
  for (const Derivation& start : starts) {
    work_limit +=
        std::min(kNearbySearchWork, problem.budget() / 10) / static_cast<double>(starts.size());
    kernel.start(walker, start);
    while (static_cast<double>(kernel.work()) < work_limit) {
      if (is_possible(walker.score)) met.offer(walker.tree(), walker.score, 0);
      mixture.apply(kernel, walker, 1, kStepsBetweenOffers);
    }
  }
  return met;
}

}  // namespace gramarye::core
