// A search for good trees to start from. Tempering melts a rule from the outside in, so a broad
// first choice that is almost right can hold every chain for good. Under the model's distorted
// likelihoods other first choices win. Nothing found here is a draw.
#pragma once

#include <vector>

#include "core/moves/mixture.hpp"
#include "core/problem.hpp"
#include "core/summaries/best_trees.hpp"

namespace gramarye::core {

struct Find {
  Tree tree;
  double score;
  double log_posterior;
};

/// One tree for each of the model's scouts, best last. Each is searched for with at most `steps`
/// steps, and the work is charged to the kernel.
std::vector<Find> scout(const Problem& problem, const Mixture& mixture, Kernel& kernel,
                        std::uint64_t steps);

/// The best trees met on a short walk from each of `starts`: mostly other spellings of the same
/// rules. It takes a fraction of a second and leaves the chains alone.
BestTrees survey(const Problem& problem, const Sites& sites, const Mixture& mixture,
                 std::span<const Derivation> starts);

}  // namespace gramarye::core
