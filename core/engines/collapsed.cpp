// The collapsed engine, for few labelled objects. The trees of each meaning are summed out, so a
// "chain" here is a stream of nearly independent draws, which need no path from one rule to
// another.
#include <cmath>

#include "core/engines/engines.hpp"
#include "core/engines/serialization.hpp"
#include "core/prior_sampler.hpp"
#include "core/summaries/chain_summary.hpp"
#include "core/summaries/evidence.hpp"
#include "core/sums/tree_sampler.hpp"

namespace gramarye::core {
namespace {

/// Unless it is asked for, it gives way to tempering when an independent draw costs more than this.
constexpr double kMostWorkForCollapsedDraw = 120'000;
/// Draws of each chain that find the reference set.
constexpr std::uint64_t kCollapsedWarmUp = 64;

class CollapsedChain final : public Chain {
 public:
  CollapsedChain(const Problem& problem, const Sites& sites, std::uint64_t stream,
                 const CollapsedPosterior& posterior, const WorkLimit& limit)
      : Chain(problem, sites, stream, true),
        sampler_(posterior, Random(mix_hash(problem.settings.seed, 1), stream), limit),
        positions_(every_node(problem.prior.max_nodes())) {
    CollapsedChain::advance(1);
  }

  void advance(std::uint64_t steps) override {
    std::span<Node> drawn;
    for (std::uint64_t i = 0; i < steps; ++i) {
      for (drawn = {}; drawn.empty(); ++proposed) drawn = sampler_.attempt(kernel().random);
      log_points_ = std::log(sampler_.take_points());
    }
    accepted += steps;
    tree_.assign(drawn.begin(), drawn.end());
    score_ = kernel().evaluator->score(tree_, Stale(positions_).first(tree_.size()), kNoFloor);
    kernel().own_work += std::exchange(sampler_.work, 0) + cost::kRecordDraw(tree_.size());
  }

  [[nodiscard]] ScoredTree state() const override { return {tree_, score_}; }
  std::span<const double> log_weights() override { return {&log_points_, 1}; }
  [[nodiscard]] const TreeSampler& sampler() const { return sampler_; }

  [[nodiscard]] std::string pack() const override {
    return to_bytes(sampler_.position(), tree_, score_, log_points_);
  }
  void unpack(std::string_view bytes) override {
    TreeSampler::Position position;
    load_bytes(bytes, position, tree_, score_, log_points_);
    sampler_.go_to(position);
  }

 private:
  TreeSampler sampler_;
  std::vector<std::uint32_t> positions_;
  Tree tree_;
  double score_ = 0;
  double log_points_ = 0;
};

/// The work of an independent draw, from a short trial. It is infinite if the size limit rejects
/// nearly every tree.
double work_for_draw(const CollapsedPosterior& posterior, const WorkLimit& limit) {
  constexpr double kTreesWanted = 64;
  constexpr int kMostAttempts = 50'000;
  Random random(0, 0);
  TreeSampler sampler(posterior, Random(0, 1), limit);
  double trees = 0;
  for (int attempts = 0; trees < kTreesWanted; ++attempts) {
    const bool spent = static_cast<double>(sampler.work) > limit.work;
    if (attempts == kMostAttempts || spent || limit.halted()) return HUGE_VAL;
    trees += sampler.attempt(random).empty() ? 0 : 1;
  }
  // About a quarter of a prediction's variance comes from the probabilities.
  return static_cast<double>(sampler.work) / trees + posterior.work_per_effective_point / 4;
}

/// The log of the prior mass within the size limit, by drawing from the prior.
Estimate log_prior_within_limit(const Problem& problem) {
  const double tolerance = problem.settings.tolerance;
  PriorSampler sampler(problem.prior);
  Random random(problem.settings.seed, Stream::size_limit);
  Estimate estimate;
  std::uint64_t within = 0;
  while (problem.prior.limit_binds()) {
    for (int i = 0; i < 64; ++i) within += sampler.attempt(random) ? 1 : 0;
    estimate = log_share_within_limit(problem.prior, within, sampler.attempts);
    const bool enough =
        static_cast<double>(sampler.attempts) * tolerance >= 5 && estimate.mcse <= 2 * tolerance;
    if (enough || static_cast<double>(sampler.work) > problem.budget() / 100) break;
  }
  return estimate;
}

/// After `rounds` rounds: plans the next, or says why there is none. If that is the tolerance, it
/// leaves the summary that showed it.
std::optional<Stop> decide_draws(Ensemble& ensemble, std::uint64_t rounds, Posterior& summary) {
  const RunSettings& settings = ensemble.problem().settings;
  if (rounds == 0) {
    ensemble.plan(std::min(kCollapsedWarmUp, settings.steps.value_or(UINT64_MAX) / 8));
    return std::nullopt;
  }
  // The lists of rules need this many draws even where every prediction is plain.
  const double fewest = std::clamp(0.1 / std::pow(settings.tolerance, 2), 1024.0, 16384.0);
  auto steps =
      settings.steps.value_or(static_cast<std::uint64_t>(fewest) / ensemble.chains().size() + 4);
  if (rounds == 1) {
    ensemble.start_sampling();
  } else if (!settings.steps) {
    const double of_evidence = stepping_stone_evidence(ensemble).value_or(Estimate{0, 1}).mcse;
    const double error_ratio =
        std::max(largest_error(ensemble), of_evidence / kEvidenceTolerance) / settings.tolerance;
    if (error_ratio <= 1) summary = summarise_chains(ensemble);
    if (summary.converged) return Stop::tolerance;
    steps = ensemble.next_round(error_ratio);
  }
  if (const std::optional<Stop> stop = ensemble.stop_reason()) return stop;
  ensemble.plan(steps);
  return std::nullopt;
}

Posterior draw_until_done(const Problem& problem, const CollapsedPosterior& collapsed) {
  const WorkLimit limit{problem.budget() / 10};
  const Sites sites(problem.prior);
  auto chains = make_chains<CollapsedChain>(problem, sites, collapsed, limit);
  Ensemble ensemble(problem, chains);
  Posterior posterior;
  const Stop stop = ensemble.run_rounds(
      [&](std::uint64_t rounds) { return decide_draws(ensemble, rounds, posterior); });
  if (stop != Stop::tolerance) posterior = summarise_chains(ensemble);
  posterior.engine = Engine::collapsed;
  posterior.stop = stop;
  add_draws(ensemble, posterior);
  add_trees(ensemble, posterior);
  const std::optional<Estimate> points = stepping_stone_evidence(ensemble);
  if (!points) return posterior;
  const double log_normaliser = chains[0].sampler().log_normaliser(points->value);
  const Estimate within = log_prior_within_limit(problem);
  posterior.log_evidence = {log_normaliser - within.value, std::hypot(points->mcse, within.mcse)};
  posterior.log_normaliser = weigh(posterior.best, log_normaliser);
  return posterior;
}

}  // namespace

std::optional<Posterior> run_collapsed(const Problem& problem) {
  const bool forced = problem.settings.engine == Engine::collapsed;
  const auto limit = [&](double usual) {
    return WorkLimit{forced ? problem.budget() / 10 : std::min(usual, problem.budget() / 4),
                     [&] { return problem.workers.halt().has_value(); }};
  };
  std::optional<CollapsedPosterior> collapsed;
  bool impossible = false;
  const std::unique_ptr<Evaluator> evaluator = problem.model.scoring_evaluator();
  if (auto graph = build_meaning_graph(problem.prior, *evaluator, limit(1.5e8))) {
    const auto scores = transformed(
        graph->root_trees, [&](Tree& tree) { return evaluator->score(tree, {}, kNoFloor); });
    impossible = std::ranges::none_of(scores, is_possible);
    if (!impossible) collapsed.emplace(problem.prior, *graph, scores);
  }
  const bool suits =
      collapsed && collapsed->prepare(problem.settings.seed, limit(5e8)) &&
      work_for_draw(*collapsed, limit(5e7)) < (forced ? HUGE_VAL : kMostWorkForCollapsedDraw);
  // Every rank does all that itself, and one may be halted just as another finishes.
  if (!problem.workers.everywhere(impossible || (suits && !problem.workers.halt())))
    return std::nullopt;
  return collapsed ? draw_until_done(problem, *collapsed) : Posterior{.possible = false};
}

}  // namespace gramarye::core
