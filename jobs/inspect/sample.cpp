#include "jobs/inspect/sample.hpp"

#include "core/engine.hpp"
#include "grammar/formula.hpp"

namespace gramarye {

SampledFormula FormulaSampler::draw() {
  const Derivation derivation = derivation_of(sampler_.draw(random_));
  return {print_formula(problem_.grammar, derivation), derivation.size(),
          log_prior(problem_.grammar, problem_.prior, derivation)};
}

}  // namespace gramarye
