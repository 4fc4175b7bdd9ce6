// From the records of an ensemble to estimates, error bars and a verdict.
#pragma once

#include "core/ensemble.hpp"

namespace gramarye::core {

/// The largest standard error of any statistic, before the allowance for unseen events. Cheap
/// enough to ask after every round. Infinite if no possible tree has been recorded.
double largest_error(const Ensemble& ensemble);

/// The share of visits that fell among the anchors. A possible tree must have been recorded.
Estimate anchor_mass(const Ensemble& ensemble);

/// Fills in the statistics, the diagnostics that all chains have, and `converged`.
Posterior assess(const Ensemble& ensemble);

/// Fills in `draws`. Sampling must have started.
void add_draws(const Ensemble& ensemble, Posterior& posterior);

/// Adds `sample`, and `best` with each tree's share of the visits.
void add_trees(const Ensemble& ensemble, Posterior& posterior);

/// Replaces the estimates by those of Estimator::distinct. Returns, for each chain, the log of the
/// total prior x likelihood of the trees that it visited.
std::vector<double> weigh_distinct_trees(const Ensemble& ensemble, Posterior& posterior);

}  // namespace gramarye::core
