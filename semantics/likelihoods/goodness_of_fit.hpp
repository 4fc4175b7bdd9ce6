#pragma once

#include "semantics/likelihoods/open_likelihoods.hpp"

namespace gramarye {

/// Whether the labels look like draws from a stochastic program's distributions. It only tells a
/// search when it may stop, and says no wherever the labels are too few to tell.
bool look_like_draws(std::span<const OpenLikelihood::Target> targets, const Outputs& outputs,
                     const Type& type);

}  // namespace gramarye
