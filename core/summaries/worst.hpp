// Combines the diagnostics of several runs, or of a curve's points, by keeping the worst of each.
#pragma once

#include <algorithm>
#include <optional>

#include "core/posterior.hpp"

namespace gramarye {

inline void keep_worse(Diagnostics& kept, const Diagnostics& other) {
  // Either measure may be absent.
  const auto keep_lower = [](auto& own, const auto& rival) {
    if (rival && (!own || *rival < *own)) own = rival;
  };
  kept.largest_mcse = std::max(kept.largest_mcse, other.largest_mcse);
  kept.rhat = std::max(kept.rhat, other.rhat);
  keep_lower(kept.ess, other.ess);
  kept.chains_agree = kept.chains_agree && other.chains_agree;
  keep_lower(kept.acceptance_rate, other.acceptance_rate);
  kept.temperatures = std::max(kept.temperatures, other.temperatures);
  keep_lower(kept.round_trips, other.round_trips);
  kept.evidence_reliable = kept.evidence_reliable && other.evidence_reliable;
  kept.mass_near_limit = std::max(kept.mass_near_limit, other.mass_near_limit);
  if (other.distinct_coverage &&
      (!kept.distinct_coverage || other.distinct_coverage->value < kept.distinct_coverage->value)) {
    kept.distinct_coverage = other.distinct_coverage;
  }
  keep_lower(kept.unchecked, other.unchecked);
  if (!kept.undervisited) kept.undervisited = other.undervisited;
}

}  // namespace gramarye
