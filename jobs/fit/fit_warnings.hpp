// What may be wrong with a fit, in words.
#pragma once

#include "jobs/fit/group_fit.hpp"

namespace gramarye {

inline constexpr std::string_view kCutShort =
    "the run was interrupted, so its results are unfinished";

/// Whether the sampled rules behind some predictions are enough, and sound.
bool is_trusted(const Reliability& reliability);
/// Whether a fit reached its maximum, on rules that can be trusted.
bool has_converged(const GroupFit& fit);

/// Whether an estimate's Monte Carlo error is large beside its interval, and the warning for that.
bool depends_on_seed(const FitParameter& parameter);
std::string seed_warning(std::string_view what, std::string_view where,
                         const RunSettings& settings);

/// Nothing if it is trusted.
std::vector<std::string> sampling_warnings(std::string_view grammar, const Reliability& reliability,
                                           const RunSettings& settings);

/// Those, and any of searches that did not finish or of estimates that depend on the seed. There is
/// one fit for each group.
std::vector<std::string> fit_warnings(std::string_view model, std::span<const GroupFit> fits,
                                      const FitPlan& plan);

}  // namespace gramarye
