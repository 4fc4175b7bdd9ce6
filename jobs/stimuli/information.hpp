// Mutual information, in bits, between what is unknown and one observation.
#pragma once

#include "jobs/learners/extension_posterior.hpp"

namespace gramarye {

/// Between the rule and an object's label, which has this noise. With a rule for each class, it is
/// the sum over those.
double information_about_rule(const ExtensionPosterior& posterior, std::uint32_t object,
                              const LabelNoise& noise);

/// Between a response and which of some equally likely models gave it. Each has the probability of
/// each class.
double information_about_model(std::span<const std::vector<double>> models);

}  // namespace gramarye
