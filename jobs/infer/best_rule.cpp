#include "jobs/infer/best_rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "jobs/predict/sample_means.hpp"

namespace gramarye {
namespace {

bool found_none(std::span<const BestRule> rules) {
  return std::ranges::any_of(rules, [](const BestRule& rule) { return rule.derivation.empty(); });
}

/// A rule's statistics on a row where it has this value.
void describe_value(const Labels& labels, const ClassFinder& classes, double value,
                    std::vector<Estimate>& statistics) {
  statistics.assign(means_per_row(labels), {});
  if (labels.task == Task::real) {
    statistics = {{value}, {std::isnan(value) ? 0.0 : 1.0}};
  } else if (const auto found = classes.find(value)) {
    statistics[*found].value = 1;
  }
}

}  // namespace

BestRule best_rule_of(const Run& run, std::span<const Rule> merged) {
  if (merged.empty()) return {};
  const TableModel& model = *run.model.model;
  const std::optional<LabelNoise> fixed = model.label_noise();
  return {merged[0].derivation, merged[0].probability,
          fixed ? *fixed : model.learn_noise(std::array{&merged[0].derivation})[0].label};
}

Predictions predict_by_rule(const Labels& labels, std::span<const BestRule> rules,
                            RuleRunner& runner, std::span<const double> observed,
                            std::span<const std::uint32_t> rows) {
  Predictions predictions = no_predictions(labels);
  if (observed.empty() || found_none(rules)) return predictions;
  bool other_category = false;
  if (labels.task == Task::binary) {
    other_category = rules.back().probability > rules[0].probability;
    rules = other_category ? rules.last(1) : rules.first(1);
  }
  std::vector<std::vector<double>> values;
  for (const BestRule& rule : rules) {
    const std::span<const double> own = runner.values(rule.derivation, labels.values);
    values.emplace_back(own.begin(), own.end());
  }
  const ClassFinder classes(labels);
  std::vector<std::vector<Estimate>> statistics(rules.size());
  std::vector<RowStatistics> parts(rules.size());
  for (const std::uint32_t row : rows) {
    if (std::isnan(observed[row])) continue;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      describe_value(labels, classes, values[i][row], statistics[i]);
      parts[i] = {.statistics = statistics[i], .noise = rules[i].noise};
    }
    add_prediction(predictions, parts, {}, observed[row]);
  }
  if (other_category) {
    for (Estimate& estimate : predictions.estimates) estimate.value = 1 - estimate.value;
    for (double& chance : predictions.label_probabilities) chance = 1 - chance;
  }
  return predictions;
}

std::optional<Scores> score_best_rule(const Labels& labels, std::span<const BestRule> rules,
                                      RuleRunner& runner, std::span<const double> observed) {
  std::vector<std::uint32_t> rows(observed.size());
  std::iota(rows.begin(), rows.end(), 0);
  return score_predictions(predict_by_rule(labels, rules, runner, observed, rows));
}

void warn_of_undefined_rules(const Labels& labels, std::span<const BestRule> rules,
                             RuleRunner& runner, const Rows& table,
                             std::vector<std::string>& warnings) {
  if (labels.task == Task::real || labels.task == Task::classes || found_none(rules)) return;
  for (const BestRule& rule : rules) {
    if (const auto rows = undefined_rows(runner, rule.derivation, table)) {
      warnings.push_back(
          fmt::format("the best rule is undefined on {}, where it counts as not holding", *rows));
      return;
    }
  }
}

}  // namespace gramarye
