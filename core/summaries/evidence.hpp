// The evidence from tempered chains, by two estimators that fail in different cases.
#pragma once

#include <optional>

#include "core/engines/ensemble.hpp"

namespace gramarye::core {

/// The product of the ratios between neighbouring rungs (stepping stones). It needs trees to
/// travel the whole ladder, which they hardly do when the data pin the rule down.
std::optional<Estimate> stepping_stone_evidence(const Ensemble& ensemble);

/// The reference set's prior x likelihood over its share of the visits, renormalised by the prior
/// mass within the size limit. It needs the set to hold a fair part of the posterior.
std::optional<Estimate> reference_set_evidence(const Ensemble& ensemble, Estimate log_within_limit);

/// The log of the prior mass within the size limit, from how many draws fell within it.
Estimate log_share_within_limit(const Prior& prior, std::uint64_t within, std::uint64_t draws);

}  // namespace gramarye::core
