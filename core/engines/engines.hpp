// The engines behind run_engine.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.hpp"

namespace gramarye::core {

inline constexpr std::uint32_t kDefaultChains = 4;

/// The work that an exact sum may take when it was not asked for.
inline constexpr double kCheapExactWork = 2e8;

/// The evidence is wanted to this many times the tolerance.
inline constexpr double kEvidenceTolerance = 5;

/// A posterior from chains. Under Estimator::distinct, also each chain's log of the total
/// prior x likelihood of the trees that it visited.
struct ChainResult {
  Posterior posterior;
  std::vector<double> log_visited;
};

ChainResult run_mcmc(const Problem& problem);
ChainResult run_tempering(const Problem& problem);
Posterior run_smc(const Problem& problem);
Curve run_smc_over_trials(const Problem& problem, std::span<const std::vector<std::size_t>> wanted);

/// Nothing if the prior cannot be summed accurately enough, or if it was halted.
std::optional<Curve> run_summed_curve(const Problem& problem, const CurveTargets& targets);

/// Nothing if there are too many meanings, if tempering looks cheaper and this was not asked for,
/// or if it was halted before it began to draw.
std::optional<Posterior> run_collapsed(const Problem& problem);

/// Nothing if it would take more than `work`, or was halted.
std::optional<Posterior> run_exact(const Problem& problem, double work);

}  // namespace gramarye::core
