#pragma once

#include <algorithm>
#include <memory>

#include "core/prior.hpp"
#include "core/workers.hpp"

namespace gramarye::core {

/// What every engine is given.
struct Problem {
  const Prior& prior;
  const Model& model;
  const RunSettings& settings;
  Workers& workers;

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator() const {
    return model.evaluator(model.trials());
  }
  [[nodiscard]] double budget() const { return kWorkBudget * settings.budget; }
};

/// Sets the largest standard error, and from it and the chains' agreement, `converged`.
inline void conclude(const Problem& problem, Posterior& posterior) {
  Diagnostics& diagnostics = posterior.diagnostics;
  diagnostics.largest_mcse = 0;
  for (const Estimate& estimate : posterior.statistics) {
    diagnostics.largest_mcse = std::max(diagnostics.largest_mcse, estimate.mcse);
  }
  posterior.converged =
      diagnostics.chains_agree && diagnostics.largest_mcse <= problem.settings.tolerance;
}

}  // namespace gramarye::core
