// A search for good trees to start from. Tempering changes the small parts of a rule far more
// readily than its broadest term, so a broad term that is almost right can trap every chain. The
// model's distorted likelihoods favour other terms. The trees found here are not draws from the
// posterior.
#pragma once

#include <vector>

#include "core/moves/mixture.hpp"
#include "core/problem.hpp"
#include "core/summaries/best_trees.hpp"

namespace gramarye::core {

struct StartTree {
  Tree tree;
  double score;
  double log_posterior;
};

/// One tree for each of the model's distorted likelihoods, best last. Each is searched for with at
/// most `steps` steps, and the work is charged to the kernel.
std::vector<StartTree> search_for_starts(const Problem& problem, const Mixture& mixture,
                                         Kernel& kernel, std::uint64_t steps);

/// The best trees met on a short walk from each of `starts`: mostly other derivations of the same
/// rules. It takes a fraction of a second and does not change the chains.
BestTrees search_near(const Problem& problem, const Sites& sites, const Mixture& mixture,
                      std::span<const Derivation> starts);

}  // namespace gramarye::core
