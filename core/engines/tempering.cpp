// The engine for problems that cannot be summed: independent tempered chains on one ladder, which
// is fitted in a warm-up and then fixed. The rules that any of them has found go into one bank,
// among which each may jump. If a chain later finds far better rules, the samples so far are
// discarded and the warm-up starts again.
#include <algorithm>

#include "core/engines/engines.hpp"
#include "core/engines/serialization.hpp"
#include "core/engines/tempered_chain.hpp"
#include "core/moves/moves.hpp"
#include "core/moves/rule_bank.hpp"
#include "core/summaries/chain_summary.hpp"
#include "core/summaries/evidence.hpp"

namespace gramarye::core {
namespace {

/// The length of a warm-up and of its first round, in sweeps.
constexpr std::uint64_t kWarmUp = 256;
constexpr std::uint64_t kFirstRound = 4;
/// With this many round trips, the posterior has been found afresh often enough to trust.
constexpr std::uint64_t kEnoughRoundTrips = 100;
/// A run with few round trips or a rough evidence must use this share of the budget before it may
/// stop, since its standard errors cannot show rules that it has not found.
constexpr double kLeastBudgetShare = 0.025;
/// Such a run also needs this many sweeps.
constexpr std::uint64_t kLeastSweeps = 1024;
/// A run that could settle first tries for this share of the budget to converge.
constexpr double kLeastToSettle = 0.5;
/// The share of the budget that each addition to the bank of rules may take.
constexpr double kBankingShare = 0.005;

/// A warm-up fits the ladder in rounds that double, then lets the walkers settle on it.
enum class Phase { fitting, settling, sampling };

/// Where a run stands. It is data rather than a place in the code so that it can be checkpointed.
struct Progress {
  Phase phase = Phase::fitting;
  /// Of the latest warm-up, in steps: its present round, its start and its end.
  std::uint64_t round = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// Fitting also ends once this share of the run is used.
  double most_used = 0;
};

class Tempering {
 public:
  explicit Tempering(const Problem& problem)
      : problem_(problem),
        sites_(problem.prior, *problem.evaluator()),
        mixture_(sites_, *problem.evaluator()),
        chains_(make_chains<TemperedChain>(problem, sites_)),
        ensemble_(problem, chains_) {
    for (TemperedChain& chain : chains_) chain.kernel().bank = &bank_;
  }

  ChainResult run() {
    const double gap = score_gap(sites_, *problem_.evaluator());
    set_ladder(initial_ladder(gap));
    if (const std::optional<std::string> earlier = ensemble_.resume()) {
      std::vector<RuleBank::Entry> entries;
      load_bytes(*earlier, ladder_, progress_, entries);
      bank_ = RuleBank(problem_.prior, std::move(entries));
    } else {
      begin(gap);
    }
    std::optional<Stop> stop;
    while (!stop) {
      ensemble_.run([this] { return to_bytes(ladder_, progress_, bank_.entries()); });
      stop = decide();
    }

    ChainResult result{summarise()};
    Posterior& posterior = result.posterior;
    posterior.stop = *stop;
    if (!posterior.possible) return result;
    add_draws(ensemble_, posterior);
    if (problem_.settings.estimator == Estimator::distinct) {
      result.log_visited = weigh_distinct_trees(ensemble_, posterior);
    } else {
      add_trees(ensemble_, posterior);
      posterior.log_normaliser = weigh(posterior.best, log_normaliser(posterior));
    }
    // Rules that no chain reached would add to the evidence.
    if (round_trips() == 0 && !problem_.one_tree()) posterior.diagnostics.evidence_reliable = false;
    check_convergence(ensemble_, posterior, has_round_trips(), trees_near_starts(posterior));
    if (!posterior.converged && !is_halt(*stop) && has_settled(posterior, 1)) {
      posterior.stop = Stop::settled;
      posterior.converged = true;
    }
    return result;
  }

 private:
  [[nodiscard]] std::uint64_t sweeps(std::uint64_t count) const {
    return count * chains_[0].sweep_length();
  }

  void set_ladder(Ladder ladder) {
    ladder_ = std::move(ladder);
    for (TemperedChain& chain : chains_) chain.set_ladder(ladder_, mixture_);
  }

  void adapt() {
    std::vector<double> rejection(ladder_.powers.size() - 1);
    for (const TemperedChain& chain : chains_) {
      const std::vector<double> own = chain.rejections();
      for (std::size_t i = 0; i < own.size(); ++i) {
        rejection[i] += own[i] / static_cast<double>(chains_.size());
      }
    }
    set_ladder(adapt_ladder(ladder_, rejection));
  }

  void begin(double gap) {
    const std::optional<std::uint64_t> steps = problem_.settings.steps;
    if (problem_.settings.start) {
      for (TemperedChain& chain : chains_) chain.start_from(*problem_.settings.start);
    } else if (gap > kStartSearchGap) {
      ensemble_.for_each_chain([&](std::size_t i) {
        const std::uint64_t most = steps ? *steps / 16 : std::numeric_limits<std::uint64_t>::max();
        chains_[i].start_from(
            search_for_starts(problem_, mixture_, chains_[i].kernel(), most, i == 0));
      });
    }
    std::vector<Derivation> found;
    for (const TemperedChain& chain : chains_) append(found, chain.start_trees);
    append(found, problem_.settings.known);
    for (TemperedChain& chain : chains_) append(found, std::exchange(chain.trees_near_starts, {}));
    add_to_bank(found);
    if (!problem_.settings.known.empty()) start_from_bank();
    warm_up(steps ? *steps / 8 : sweeps(kWarmUp));
  }

  void add_to_bank(std::span<const Derivation> trees) {
    bank_.add(problem_.prior, *problem_.evaluator(), trees, kBankingShare * problem_.budget());
  }

  /// Banks each chain's best trees, and returns the log of the growth in the bank's mass.
  double bank_best_trees() {
    constexpr std::size_t kFromEachChain = 256;
    const auto lists = transformed(chains_, [](const TemperedChain& chain) {
      return chain.record.best().top(kFromEachChain);
    });
    std::vector<Derivation> trees;
    for (std::size_t rank = 0; rank < kFromEachChain; ++rank) {
      for (const std::vector<WeightedTree>& list : lists) {
        if (rank < list.size()) trees.push_back(list[rank].derivation);
      }
    }
    const double before = bank_.log_mass();
    add_to_bank(trees);
    return bank_.log_mass() - before;
  }

  /// A chain jumps only from a tree in the bank, which it may be slow to reach by itself.
  void start_from_bank() {
    if (bank_.entries().empty()) return;
    ensemble_.for_each_chain([&](std::size_t i) {
      chains_[i].start_from(bank_.draw(chains_[i].kernel().random).derivation);
    });
  }

  /// Where chains depend on jumps, their samples so far lack any rule that has just been banked.
  [[nodiscard]] bool found_rival_mode() {
    constexpr double kNotableGrowth = 0.1;
    if (has_round_trips()) return false;
    const std::uint64_t jumps = total_of(chains_, &TemperedChain::jumps);
    const bool often = 10 * sweeps(jumps) > ensemble_.sampled_steps() * chains_.size();
    return bank_best_trees() > kNotableGrowth && often;
  }

  void warm_up(std::uint64_t steps) {
    progress_ = {.round = sweeps(kFirstRound),
                 .start = ensemble_.steps(),
                 .end = ensemble_.steps() + steps,
                 .most_used = ensemble_.used() + 0.125};
    ensemble_.pause();
    fit_further();
  }

  void fit_further() {
    if (ensemble_.steps() + progress_.round + progress_.round / 2 > progress_.end) return settle();
    ensemble_.plan(progress_.round);
  }

  void settle() {
    progress_.phase = Phase::settling;
    if (ensemble_.stop_reason()) return;
    bank_best_trees();
    ensemble_.plan(
        std::min(progress_.round, progress_.end - std::min(progress_.end, ensemble_.steps())));
  }

  /// After a round: plans the next, or says why there is none.
  std::optional<Stop> decide() {
    if (progress_.phase == Phase::fitting) {
      refit();
      return std::nullopt;
    }
    const bool settled = std::exchange(progress_.phase, Phase::sampling) == Phase::settling;
    if (settled) ensemble_.start_sampling();
    if (const std::optional<Stop> stop = ensemble_.stop_reason()) return stop;
    if (settled) {
      const std::uint64_t warm =
          progress_.start == 0 ? ensemble_.steps() : progress_.end - progress_.start;
      ensemble_.plan(warm + sweeps(kFirstRound));
    } else if (ensemble_.used() < 0.75 && (found_better_mode() || found_rival_mode())) {
      adapt();
      warm_up(std::min(sweeps(kWarmUp), ensemble_.steps() / 8));
    } else {
      const double error_ratio = largest_error(ensemble_) / problem_.settings.tolerance;
      if (!problem_.settings.steps && error_ratio <= 1 && may_stop()) return Stop::tolerance;
      // The errors are rough, and stopping as soon as they pass would pick a lucky moment.
      if (may_settle() && has_settled(summarise(), 0.5)) return Stop::settled;
      ensemble_.plan(ensemble_.next_round(error_ratio));
    }
    return std::nullopt;
  }

  void refit() {
    if (ensemble_.stop_reason()) return settle();
    adapt();
    if (ensemble_.used() > progress_.most_used) return settle();
    progress_.round *= 2;
    fit_further();
  }

  /// Whether some chain now typically scores clearly above all that it saw when sampling began.
  [[nodiscard]] bool found_better_mode() const {
    for (const TemperedChain& chain : chains_) {
      const std::vector<WeightedTree>& draws = chain.record.draws();
      const std::size_t part = draws.size() / 8;
      if (part < 8) continue;
      double early = kLogZero;
      for (std::size_t i = 0; i < part; ++i) early = std::max(early, draws[i].log_likelihood);
      const auto above = std::ranges::count_if(std::span(draws).last(part), [&](const auto& draw) {
        return draw.log_likelihood > early + 2;
      });
      if (2 * static_cast<std::size_t>(above) > part) return true;
    }
    return false;
  }

  /// A run with no round trip may stop too, and is then reported as not converged. Where the data
  /// are sharp, the rest of the budget seldom yields a round trip, and one alone would prove
  /// little.
  [[nodiscard]] bool may_stop() const {
    const bool ran_long =
        ensemble_.used() >= kLeastBudgetShare && ensemble_.sampled_steps() >= sweeps(kLeastSweeps);
    if (!ran_long && round_trips() < kEnoughRoundTrips) return false;
    if (2 * ensemble_.sampled_steps() < ensemble_.steps()) return false;
    const Posterior posterior = summarise();
    const double wanted = kEvidenceTolerance * problem_.settings.tolerance;
    return posterior.converged &&
           (ran_long || (posterior.log_evidence && posterior.log_evidence->mcse <= wanted));
  }

  [[nodiscard]] bool may_settle() const {
    return problem_.model.budget_to_settle() && !problem_.settings.steps &&
           ensemble_.used() >= kLeastToSettle && 2 * ensemble_.sampled_steps() >= ensemble_.steps();
  }

  /// Chains need not visit each other's trees, as long as they predict alike.
  [[nodiscard]] bool has_settled(const Posterior& posterior, double margin) const {
    return problem_.model.budget_to_settle() && !posterior.diagnostics.unchecked &&
           posterior.diagnostics.typical_mcse <=
               margin * kSettledTolerance * problem_.settings.tolerance;
  }

  [[nodiscard]] std::uint64_t round_trips() const {
    return total_of(chains_, &TemperedChain::round_trips);
  }

  [[nodiscard]] bool has_round_trips() const { return round_trips() >= kEnoughRoundTrips / 4; }

  /// With few round trips, a rule that a chain started from may have been lost in the warm-up. The
  /// trees near those starts let the check for undervisited rules see that. The search is skipped
  /// if the run has already failed another check.
  [[nodiscard]] BestTrees trees_near_starts(const Posterior& posterior) const {
    std::vector<Derivation> start_trees;
    if (posterior.converged && round_trips() < kEnoughRoundTrips) {
      for (const TemperedChain& chain : chains_) append(start_trees, chain.start_trees);
    }
    return search_near(problem_, sites_, mixture_, start_trees);
  }

  [[nodiscard]] Estimate log_within_limit() const {
    return log_share_within_limit(problem_.prior,
                                  total_of(chains_, &TemperedChain::prior_draws_within_limit),
                                  total_of(chains_, &TemperedChain::prior_draws));
  }

  /// Without sound evidence, a set of trees and its share of the visits still give a rough lower
  /// bound. Renormalising the best trees instead would hand them the whole posterior.
  [[nodiscard]] double log_normaliser(const Posterior& posterior) const {
    if (posterior.diagnostics.evidence_reliable) {
      return posterior.log_evidence->value + log_within_limit().value;
    }
    const double unseen = 1 / (posterior.diagnostics.ess.value_or(1) + 1);
    const double share = total_of(posterior.best, &WeightedTree::probability);
    const auto bound = [&](const std::vector<WeightedTree>& trees, double visited) {
      return log_total(trees) - std::log(std::max(visited, unseen));
    };
    return std::max(bound(posterior.best, share),
                    bound(ensemble_.reference().trees, reference_mass(ensemble_).value));
  }

  [[nodiscard]] Posterior summarise() const {
    Posterior posterior = summarise_chains(ensemble_);
    posterior.engine = Engine::tempering;
    Diagnostics& diagnostics = posterior.diagnostics;
    diagnostics.temperatures = ladder_.powers.size();
    diagnostics.round_trips = round_trips();
    if (!posterior.possible) return posterior;

    const std::optional<Estimate> by_ladder = stepping_stone_evidence(ensemble_);
    const std::optional<Estimate> by_reference =
        reference_set_evidence(ensemble_, log_within_limit());
    const bool use_ladder =
        !by_reference || (by_ladder && has_round_trips() && by_ladder->mcse < by_reference->mcse);
    posterior.log_evidence = use_ladder ? by_ladder : by_reference;
    diagnostics.evidence_reliable = has_round_trips() || (!use_ladder && diagnostics.chains_agree);
    // If no tree has travelled the whole ladder, the ratio between some pair of rungs is unknown,
    // so the stepping stones give no estimate.
    const bool broken = round_trips() == 0 || !by_ladder || by_ladder->value < kMiss / 1e3;
    if (use_ladder && broken) {
      diagnostics.evidence_reliable = false;
      posterior.log_evidence.reset();
    }
    return posterior;
  }

  const Problem& problem_;
  Sites sites_;
  Mixture mixture_;
  std::deque<TemperedChain> chains_;
  Ensemble ensemble_;
  Ladder ladder_;
  RuleBank bank_;
  Progress progress_;
};

}  // namespace

ChainResult run_tempering(const Problem& problem) { return Tempering(problem).run(); }

}  // namespace gramarye::core
