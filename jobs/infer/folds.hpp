// Cross-validation. A held-out row loses only its label: it stays among the objects, so every fold
// has the same grammar and whole scenes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jobs/infer/predictions.hpp"

namespace gramarye {

struct CrossValidation {
  std::size_t folds = 0;
  /// Fewer than `folds` after an interrupt, or at the time limit.
  std::size_t finished = 0;
  std::size_t converged = 0;
  /// Over all the held-out rows together.
  std::optional<Scores> scores;
  /// The same, if each fold predicts by its first merged rule alone.
  std::optional<Scores> best_rule_scores;
};

/// The fold of each of the problem's examples. Folds get about equal shares of each label, and a
/// scene is never divided. Throws InputError if there are too few examples.
std::vector<std::uint32_t> assign_folds(const Problem& problem, std::uint32_t folds,
                                        std::uint64_t seed);

CrossValidation cross_validate(const Problem& problem, std::span<const Component> components,
                               std::span<const std::uint32_t> assignment,
                               const RunSettings& settings, const Scheduler& scheduler,
                               std::vector<std::string>& warnings);

}  // namespace gramarye
