// The plain sampler of Goodman et al. (2008), Appendix C: one walker a chain, and one move.
#include "core/engines/engines.hpp"
#include "core/engines/serialization.hpp"
#include "core/moves/moves.hpp"
#include "core/summaries/chain_summary.hpp"

namespace gramarye::core {
namespace {

class PlainChain final : public Chain {
 public:
  PlainChain(const Problem& problem, const Sites& sites, std::uint64_t stream)
      : Chain(problem, sites, stream), walker_(problem.prior) {
    // Starting from the weights, as proposals do, avoids the huge trees that a Dirichlet can draw
    // and that this sampler is slow to leave.
    kernel().start(walker_, redraw_by_weights);
    if (problem.settings.start) kernel().start(walker_, *problem.settings.start);
  }

  void advance(std::uint64_t steps) override {
    for (std::uint64_t i = 0; i < steps; ++i) {
      accepted += kernel().step(regrow_by_weights, walker_, 1) ? 1 : 0;
    }
    proposed += steps;
  }

  [[nodiscard]] ScoredTree state() const override { return {walker_.tree(), walker_.score}; }
  [[nodiscard]] std::string pack() const override { return to_bytes(walker_); }
  void unpack(std::string_view bytes) override { load_bytes(bytes, walker_); }

 private:
  Walker walker_;
};

constexpr std::uint64_t kWarmUp = 10'000;

/// The first round measures what a step costs, and the second completes the warm-up.
constexpr std::uint64_t kWarmUpRounds = 2;

/// After `rounds` rounds: plans the next, or says why there is none.
std::optional<Stop> decide(Ensemble& ensemble, std::uint64_t rounds) {
  const RunSettings& settings = ensemble.problem().settings;
  if (rounds < kWarmUpRounds) {
    const std::uint64_t warm_up = settings.steps ? *settings.steps / 10 : kWarmUp;
    const std::uint64_t steps = rounds == 0 ? warm_up / 100 : warm_up - warm_up / 100;
    if (settings.estimator == Estimator::visits) ensemble.plan(steps);
    return std::nullopt;
  }
  std::uint64_t steps = settings.steps.value_or(10 * kWarmUp);
  if (rounds == kWarmUpRounds) {
    ensemble.start_sampling();
  } else if (!settings.steps) {
    const double error_ratio = largest_error(ensemble) / settings.tolerance;
    if (error_ratio <= 1 && summarise_chains(ensemble).converged) return Stop::tolerance;
    steps = ensemble.next_round(error_ratio);
  }
  if (const std::optional<Stop> stop = ensemble.stop_reason()) return stop;
  ensemble.plan(steps);
  return std::nullopt;
}

}  // namespace

ChainResult run_mcmc(const Problem& problem) {
  const Sites sites(problem.prior);
  auto chains = make_chains<PlainChain>(problem, sites);
  Ensemble ensemble(problem, chains);
  const Stop stop =
      ensemble.run_rounds([&](std::uint64_t rounds) { return decide(ensemble, rounds); });

  ChainResult result{summarise_chains(ensemble)};
  Posterior& posterior = result.posterior;
  posterior.engine = Engine::mcmc;
  posterior.stop = stop;
  if (!posterior.possible) return result;
  add_draws(ensemble, posterior);
  if (problem.settings.estimator == Estimator::distinct) {
    result.log_visited = weigh_distinct_trees(ensemble, posterior);
  } else {
    add_trees(ensemble, posterior);
    std::erase_if(posterior.best, [](const WeightedTree& tree) { return tree.probability == 0; });
    sort_by_probability(posterior.best);
  }
  check_convergence(ensemble, posterior, false, {problem.prior, 0});
  return result;
}

}  // namespace gramarye::core
