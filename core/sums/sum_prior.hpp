// Sums the prior by meaning: exactly over a packed forest if the size limit keeps that small, and
// otherwise by the inside algorithm. The result does not depend on the seed.
#pragma once

#include <functional>

#include "core/problem.hpp"
#include "core/summed_prior.hpp"

namespace gramarye::core {

/// A sum with more classes than this is slower to reweight than a sample.
inline constexpr std::size_t kMostClasses = 1U << 14U;

/// The meanings are those of the evaluator's fingerprints. With `by_counts`, the trees of a class
/// also use each production equally often, so the sum serves under any weights. Nothing if there
/// are too many classes, or if the run is halted.
std::optional<SummedPrior> sum_prior_exactly(const Problem& problem, Evaluator& evaluator,
                                             bool by_counts);

/// Tries an exact sum, and then quadrature with ever more points, until `error_ratio` is at most
/// one. That gives the ratio of the errors that matter to those wanted. Nothing if the work allowed
/// would not be enough.
std::optional<SummedPrior> sum_prior(const Problem& problem, Evaluator& evaluator,
                                     const std::function<double(const SummedPrior&)>& error_ratio);

}  // namespace gramarye::core
