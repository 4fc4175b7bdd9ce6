// A search for good trees to start from, and for their far-apart rivals. The trees found here are
// not draws from the posterior. It has three ways to find them:
//
// - Climbing the model's distorted likelihoods. Tempering changes the small parts of a rule far
//   more readily than its broadest term, so a broad term that is almost right can trap every chain.
//   Those likelihoods favour other terms.
// - Listing one tree for each meaning, from the likeliest. That finds a rule, such as a parity, of
//   which no part fits the data.
// - Climbing with the leaves of the rules found so far forbidden.
#pragma once

#include <vector>

#include "core/moves/mixture.hpp"
#include "core/problem.hpp"
#include "core/summaries/best_trees.hpp"

namespace gramarye::core {

/// If a typical tree from the prior scores this far below the best, chains may be trapped in local
/// optima, and the search is worth making.
inline constexpr double kStartSearchGap = 50;

/// How far the score of a typical tree from the prior falls short of the best conceivable.
double score_gap(const Sites& sites, Evaluator& evaluator);

struct StartTree {
  Tree tree;
  double score = 0;
  double log_posterior = 0;
  /// Trees from the walk that led to it.
  std::vector<Derivation> nearby;
};

/// The trees that one chain finds, best last. Each climb takes at most `steps` steps, and the work
/// is charged to the kernel. Listing meanings gives the same every time, so one chain should do it.
std::vector<StartTree> search_for_starts(const Problem& problem, const Mixture& mixture,
                                         Kernel& kernel, std::uint64_t steps, bool list_meanings);

/// What the searches of all the chains of a run would find, with no run after them.
std::vector<Derivation> search_for_modes(const Problem& problem);

/// The best trees met on a short walk from each of `starts`: mostly other derivations of the same
/// rules. It takes a fraction of a second and does not change the chains.
BestTrees search_near(const Problem& problem, const Sites& sites, const Mixture& mixture,
                      std::span<const Derivation> starts);

}  // namespace gramarye::core
