// The evidence from tempered chains, by two routes that fail in different places.
#pragma once

#include <optional>

#include "core/engines/ensemble.hpp"

namespace gramarye::core {

/// The product of the ratios between neighbouring rungs (stepping stones). It needs trees to
/// travel the whole ladder, which they hardly do when the data pin the rule down.
std::optional<Estimate> stepping_stone_evidence(const Ensemble& ensemble);

/// The anchors' prior x likelihood over their share of the visits, renormalised by the log of the
/// prior mass within the size limit. It needs the anchors to hold a fair part of the posterior.
std::optional<Estimate> evidence_by_anchors(const Ensemble& ensemble, Estimate log_within_limit);

/// The log of the prior mass within the size limit, from how many draws fell within it.
Estimate log_share_within_limit(const Prior& prior, std::uint64_t within, std::uint64_t draws);

}  // namespace gramarye::core
