#include "core/search/search.hpp"

#include <deque>

#include "core/engines/engines.hpp"
#include "core/moves/moves.hpp"
#include "core/search/annealer.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kTreesFound = 1000;
/// Rounds double from the first to the longest.
constexpr double kFirstRound = 4e6;
constexpr double kLongestRound = 5e7;
/// The enumeration's share of a round. It gets more early on, since each further nat takes it about
/// twice as long as the last.
constexpr double kEarlyShare = 0.75;
constexpr double kLaterShare = 0.25;
constexpr double kEarlyWork = 1e8;
/// It gets this much of that where it only supplies parts.
constexpr double kForPartsAlone = 0.2;
/// With a tree that fits, it goes on for this long, and this many times as long as that took.
constexpr double kLeastWork = 1e9;
constexpr double kPatience = 3;
constexpr double kLeastWorkForWord = 5e8;
constexpr double kLeastWorkForDraws = 3e9;
constexpr double kWorkForRivals = 1e4;
/// A word that calls a wrong one keeps it wrong, since mending either spoils the other. So words
/// are first learned with no calls, for at most this share of the work.
constexpr double kStandAloneShare = 0.6;
constexpr double kOvertime = 1.1;
/// In nats: what counts as better, and how far below the best a tree still matters.
constexpr double kNotableGain = 0.5;
constexpr double kNegligible = 8;

/// The shares of the budget for the search and for a trial of tempering, which gets the rest if it
/// makes enough round trips.
constexpr double kSearchShare = 0.6;
constexpr double kTrialShare = 0.04;
constexpr std::uint64_t kLeastRoundTrips = 25;

std::unique_ptr<Evaluator> evaluator_for_search(const Model& model) {
  std::unique_ptr<Evaluator> evaluator = model.search_evaluator();
  return evaluator ? std::move(evaluator) : model.scoring_evaluator();
}

class Search {
 public:
  explicit Search(const Problem& problem)
      : problem_(problem),
        sites_(problem.prior),
        evaluator_(evaluator_for_search(problem.model)),
        enumeration_(problem.prior, *evaluator_, true),
        result_{BestTrees(problem.prior, wanted())} {
    for (std::uint32_t i = 0; i < problem.settings.chains.value_or(kDefaultChains); ++i) {
      annealers_.emplace_back(sites_, evaluator_for_search(problem.model), enumeration_,
                              Random(mix_hash(problem.settings.seed, 2), i), wanted());
    }
  }

  SearchResult run(double most_work) {
    take_in(problem_.prior.smallest_derivation());
    if (problem_.settings.start) take_in(*problem_.settings.start);
    for (const Derivation& known : problem_.settings.known) take_in(known);
    double best = kLogZero;
    double work_at_best = 0;
    double limit = most_work;
    for (double round = kFirstRound;; round = std::min(2 * round, kLongestRound)) {
      run_round(std::min(round, limit - result_.work));
      const Elite::Member& first = elite_.members()[0];
      if (first.log_posterior > best + kNotableGain) {
        best = first.log_posterior;
        work_at_best = result_.work;
        annealers_[0].elite = elite_;
        annealers_[0].polish();
      }
      bool settled = result_.work >= kPatience * work_at_best && result_.work >= least_work(first);
      if (words_stand_alone_ && (settled || result_.work > kStandAloneShare * most_work)) {
        words_stand_alone_ = settled = false;
        work_at_best = result_.work / 2;
      }
      // A tree that has just been found is often padded, so it gets a little longer.
      limit = work_at_best == result_.work ? kOvertime * most_work : most_work;
      if (const std::optional<Stop> stop = stop_reason(limit, settled)) {
        result_.stop = *stop;
        break;
      }
    }
    for (const Annealer& annealer : annealers_) result_.best.merge(annealer.best);
    result_.log_prior_reached = enumeration_.log_prior_reached();
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::size_t wanted() const {
    return std::max<std::size_t>(kTreesFound, problem_.settings.best);
  }

  /// The work that must be done before a search may stop at this tree.
  [[nodiscard]] double least_work(const Elite::Member& best) const {
    const double scale = std::max(1.0, problem_.settings.budget);
    const double ceiling = evaluator_->ceiling();
    // Where words share one likelihood, nothing tells how well the true lexicon would score.
    if (const std::uint32_t words = problem_.prior.words(); words > 0) {
      return kLeastWorkForWord * words * scale;
    }
    const double shortfall = ceiling - best.score - problem_.prior.penalty(best.tree);
    if (shortfall >= kNotableGain && !evaluator_->could_have_drawn_labels(best.tree))
      return HUGE_VAL;
    if (!problem_.prior.grammar().stochastic) return kLeastWork * scale;
    // Only a tree whose log prior is above this could be better, and at first there are few.
    const double lowest_prior = best.log_posterior - ceiling;
    return std::min(kLeastWorkForDraws, kWorkForRivals * std::exp(-lowest_prior / 3)) * scale;
  }

  std::optional<Stop> stop_reason(double most_work, bool settled) {
    // Every rank makes the whole search itself, and one may be halted just as another finishes.
    problem_.workers.everywhere(true);
    if (const std::optional<Stop> halt = problem_.workers.halted()) return halt;
    if (const std::optional<std::uint64_t> steps = problem_.settings.steps) {
      return result_.steps >= *steps * annealers_.size() ? std::optional(Stop::steps)
                                                         : std::nullopt;
    }
    const double best_unseen = enumeration_.log_prior_reached() + evaluator_->ceiling();
    if (settled || best_unseen < elite_.members()[0].log_posterior - kNegligible) {
      return Stop::tolerance;
    }
    return result_.work >= most_work ? std::optional(Stop::budget) : std::nullopt;
  }

  void take_in(const Derivation& derivation) {
    if (derivation.size() > problem_.prior.max_nodes()) return;
    Tree tree = make_tree(problem_.prior.grammar(), derivation);
    const double score = evaluator_->score(tree, every_node(tree.size()), kNoFloor);
    elite_.offer(tree, score, score + result_.best.log_prior(tree));
    if (is_possible(score)) result_.best.offer(tree, score, 0);
  }

  void enumerate(double work) {
    const auto visit = [&](std::span<Node> tree) {
      const double log_prior = result_.best.log_prior(tree);
      const double floor = elite_.cutoff() - log_prior;
      if (floor > evaluator_->ceiling()) return;
      const std::uint32_t root = 0;
      const double score = evaluator_->score(tree, {&root, 1}, floor);
      if (score < floor) return;
      elite_.offer(tree, score, score + log_prior);
      if (is_possible(score)) result_.best.offer(tree, score, 0);
    };
    enumeration_.advance({work, [&] { return problem_.workers.halt().has_value(); }}, visit);
  }

  /// The annealers improve different words of one lexicon, and the gains are put together here.
  void recombine_words() {
    const std::uint64_t before = evaluator_->work;
    for (const Annealer& annealer : annealers_) {
      const Tree& other = annealer.elite.members()[0].tree;
      for (std::size_t word = 0; word < problem_.prior.children(other[0].production).size();
           ++word) {
        Tree tree = elite_.members()[0].tree;
        if (tree[0].production != other[0].production) break;
        replace_subtree(tree, child_position(tree, 0, word),
                        subtree(other, child_position(other, 0, word)));
        take_in(derivation_of(tree));
      }
    }
    result_.work += static_cast<double>(evaluator_->work - before);
  }

  void run_round(double work) {
    work = std::max(work, kFirstRound / 16);
    const double share = (result_.work < kEarlyWork ? kEarlyShare : kLaterShare) *
                         (has_lexicon(problem_.prior.grammar()) ? kForPartsAlone : 1);
    enumerate(share * work);
    const double each = (1 - share) * work / static_cast<double>(annealers_.size());
    const auto ends = transformed(annealers_, [&](Annealer& annealer) {
      annealer.elite = elite_;
      annealer.words_stand_alone = words_stand_alone_;
      return annealer.work() + static_cast<std::uint64_t>(each);
    });
    problem_.workers.run(annealers_.size(), [&](std::size_t i) {
      annealers_[i].advance(std::min(ends[i], annealers_[i].work() + kSliceWork));
      return annealers_[i].work() < ends[i] && !problem_.workers.halt();
    });
    for (const Annealer& annealer : annealers_) {
      for (const auto& [tree, score, log_posterior] : annealer.elite.members()) {
        elite_.offer(tree, score, log_posterior);
      }
    }
    if (problem_.prior.words() > 1) recombine_words();
    result_.steps = total_of(annealers_, &Annealer::steps);
    result_.work += work;
    problem_.workers.spend(static_cast<std::uint64_t>(work));
  }

  const Problem& problem_;
  Sites sites_;
  std::unique_ptr<Evaluator> evaluator_;
  Enumeration enumeration_;
  std::deque<Annealer> annealers_;
  Elite elite_;
  SearchResult result_;
  bool words_stand_alone_ = problem_.prior.words() > 1 &&
                            uses(problem_.prior.grammar(), Op::recurse);
};

Posterior temper_from(const Problem& problem, const SearchResult& found, double share) {
  RunSettings settings = problem.settings;
  settings.budget *= share;
  settings.known = transformed(found.best.top(kTreesFound), &WeightedTree::derivation);
  return run_tempering({problem.prior, problem.model, settings, problem.workers}).posterior;
}

/// Steps are slow among lexicons and stochastic programs. So unless the data are weak, a trial
/// there first gets less work than the search took, and ends at that if no tree makes a round trip.
Posterior try_tempering(const Problem& problem, const SearchResult& found) {
  constexpr double kWeakData = -50;
  const Grammar& grammar = problem.prior.grammar();
  const std::vector<WeightedTree> best = found.best.top(1);
  const bool strong = !best.empty() && best[0].log_likelihood < kWeakData;
  // No move of a chain adds a factor together with its call.
  if (strong && Factors::of(grammar)) return {.possible = false};
  const double share = found.work / problem.budget() / 4;
  if (strong && (grammar.stochastic || has_lexicon(grammar)) && share < kTrialShare) {
    Posterior brief = temper_from(problem, found, share);
    if (brief.diagnostics.round_trips == 0 || is_halt(brief.stop)) return brief;
  }
  return temper_from(problem, found, kTrialShare);
}

bool travels(const Posterior& posterior) {
  return posterior.possible && posterior.diagnostics.round_trips >= kLeastRoundTrips;
}

void allow_for_unmet_rules(const Problem& problem, double log_prior_reached, Posterior& posterior) {
  constexpr double kMargin = 2;
  if (!posterior.possible || posterior.diagnostics.unchecked) return;
  const double total = posterior.log_normaliser.value_or(log_total(posterior.best));
  if (log_prior_reached + problem.evaluator()->ceiling() < total - kMargin) return;
  posterior.diagnostics.unchecked = Unchecked::may_lack_rule;
  conclude(problem, posterior);
}

}  // namespace

Posterior allowing_for_unmet_rules(const Problem& problem, Posterior posterior) {
  if (!posterior.possible) return posterior;
  const std::unique_ptr<Evaluator> evaluator = evaluator_for_search(problem.model);
  Enumeration enumeration(problem.prior, *evaluator);
  BestTrees best(problem.prior, 1);
  enumeration.advance({kEarlyWork}, [&](std::span<Node> tree) {
    const std::uint32_t root = 0;
    best.offer(tree, evaluator->score(tree, {&root, 1}, kNoFloor), 0);
  });
  // If it met a tree that the sampler lacks, what it reached vouches for nothing.
  const double total = posterior.log_normaliser.value_or(log_total(posterior.best));
  const bool missed = log_total(best.top(1)) > total + kNotableGain;
  allow_for_unmet_rules(problem, missed ? 0 : enumeration.log_prior_reached(), posterior);
  return posterior;
}

SearchResult search(const Problem& problem, double most_work) {
  return Search(problem).run(most_work);
}

Posterior weigh_found_trees(const Problem& problem, const SearchResult& found) {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  constexpr double kLightest = 1e-9;
  Posterior posterior{.engine = Engine::search,
                      .stop = found.stop,
                      .steps = found.steps,
                      .chains = problem.settings.chains.value_or(kDefaultChains)};
  posterior.best = found.best.top(std::max<std::size_t>(kTreesFound, problem.settings.best));
  if (posterior.best.empty()) return without_answer(std::move(posterior));
  posterior.log_normaliser = weigh(posterior.best, kLogZero);
  Diagnostics& diagnostics = posterior.diagnostics;
  diagnostics = {.largest_mcse = kUnknown,
                 .chains_agree = false,
                 .evidence_reliable = false,
                 .unchecked = Unchecked::searched};
  const std::unique_ptr<Evaluator> evaluator = problem.evaluator();
  std::vector<double> sums(problem.model.statistics());
  for (const WeightedTree& weighted : posterior.best) {
    if (weighted.probability < kLightest) break;
    posterior.sample.push_back(weighted);
    Tree tree = make_tree(problem.prior.grammar(), weighted.derivation);
    if (problem.prior.near_limit(tree.size())) diagnostics.mass_near_limit += weighted.probability;
    if (problem.model.predicts_from_trees()) continue;
    evaluator->score(tree, every_node(tree.size()), kNoFloor);
    evaluator->add_statistics(tree, weighted.probability, sums);
  }
  for (const double sum : sums) posterior.statistics.push_back({sum, kUnknown});
  posterior.draws = {resample(posterior.sample, problem.settings.seed)};
  return posterior;
}

Posterior search_then_sample(const Problem& problem) {
  SearchResult found = search(problem, kSearchShare * problem.budget());
  if (is_halt(found.stop)) return weigh_found_trees(problem, found);
  Posterior sampled = try_tempering(problem, found);
  if (travels(sampled) && !sampled.converged && !is_halt(sampled.stop)) {
    Posterior longer = temper_from(problem, found, 1 - kTrialShare - found.work / problem.budget());
    if (travels(longer)) sampled = std::move(longer);
  }
  if (travels(sampled) && sampled.diagnostics.errors_reliable()) {
    allow_for_unmet_rules(problem, found.log_prior_reached, sampled);
    return sampled;
  }
  for (const WeightedTree& tree : sampled.best) {
    found.best.offer(make_tree(problem.prior.grammar(), tree.derivation), tree.log_likelihood, 0);
  }
  found.steps += sampled.steps;
  if (is_halt(sampled.stop)) found.stop = sampled.stop;
  return weigh_found_trees(problem, found);
}

}  // namespace gramarye::core
