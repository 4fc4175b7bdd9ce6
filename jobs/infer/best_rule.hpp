// What the rule that is shown first predicts by itself. A reader takes that rule away, but the
// posterior's predictions average many, so each gets a score of its own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jobs/infer/predictions.hpp"
#include "jobs/infer/rules.hpp"

namespace gramarye {

/// The first merged rule of one run.
struct BestRule {
  /// Empty if the run found no rule.
  Derivation derivation;
  double probability = 0;
  LabelNoise noise;
};

BestRule best_rule_of(const Run& run, std::span<const Rule> merged);

/// The predictions for the labelled ones of some rows, without ids. There is a rule for each
/// target: of two categories' the more probable is used, and each class against the rest uses its
/// own. `runner` is on the table that `observed` labels.
Predictions predict_by_rule(const Labels& labels, std::span<const BestRule> rules,
                            RuleRunner& runner, std::span<const double> observed,
                            std::span<const std::uint32_t> rows);

/// The same for all rows, scored.
std::optional<Scores> score_best_rule(const Labels& labels, std::span<const BestRule> rules,
                                      RuleRunner& runner, std::span<const double> observed);

/// An undefined Boolean rule predicts "does not hold", which must not pass for knowledge.
void warn_of_undefined_rules(const Labels& labels, std::span<const BestRule> rules,
                             RuleRunner& runner, const Rows& table,
                             std::vector<std::string>& warnings);

}  // namespace gramarye
