// Formulas from the prior, one at a time, so that any number of them fit in the same memory.
#pragma once

#include <cstdint>
#include <string>

#include "core/prior_sampler.hpp"
#include "jobs/problem/problem.hpp"

namespace gramarye {

struct SampledFormula {
  std::string formula;
  std::size_t nodes = 0;
  /// Of the derivation drawn.
  double log_prior = 0;
};

/// A seed gives the derivations that it gives in `draw_from_prior`.
class FormulaSampler {
 public:
  FormulaSampler(const Problem& problem, std::uint64_t seed)
      : problem_(problem),
        prior_(problem.grammar, problem.prior),
        sampler_(prior_),
        random_(seed, 0) {}
  FormulaSampler(const FormulaSampler&) = delete;
  FormulaSampler& operator=(const FormulaSampler&) = delete;

  /// Throws InputError if hardly any tree fits the size limit.
  SampledFormula draw();

 private:
  const Problem& problem_;
  core::Prior prior_;
  core::PriorSampler sampler_;
  Random random_;
};

}  // namespace gramarye
