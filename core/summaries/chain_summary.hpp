// From the records of an ensemble to estimates, standard errors and diagnostics.
#pragma once

#include "core/engines/ensemble.hpp"

namespace gramarye::core {

/// The largest standard error of any statistic, before the allowance for unseen events. Cheap
/// enough to ask after every round. Infinite if no possible tree has been recorded.
double largest_error(const Ensemble& ensemble);

/// The share of visits that fell in the reference set. A possible tree must have been recorded.
Estimate reference_mass(const Ensemble& ensemble);

/// Fills in the statistics, the diagnostics that all chains have, and from those `converged`, which
/// says whether more steps are called for.
Posterior summarise_chains(const Ensemble& ensemble);

/// Fills in `draws`. Sampling must have started.
void add_draws(const Ensemble& ensemble, Posterior& posterior);

/// Adds `sample`, and `best` with each tree's share of the visits.
void add_trees(const Ensemble& ensemble, Posterior& posterior);

/// Replaces the estimates by those of Estimator::distinct. Returns, for each chain, the log of the
/// total prior x likelihood of the trees that it visited.
std::vector<double> weigh_distinct_trees(const Ensemble& ensemble, Posterior& posterior);

/// Settles `converged`, once `posterior` has its draws. It adds the tests that more steps would
/// seldom change. Chains that share one start can be trusted only if they `started_afresh` from the
/// prior many times. `known` may hold trees that they did not visit.
void check_convergence(const Ensemble& ensemble, Posterior& posterior, bool started_afresh,
                       BestTrees known);

}  // namespace gramarye::core
