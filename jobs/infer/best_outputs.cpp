#include "jobs/infer/best_outputs.hpp"

#include <map>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/formatting.hpp"
#include "data/list_cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

double cut_off_mass(const Outputs& given) {
  double most = 0;
  for (const std::vector<Outcome>& outcomes : given.distributions) {
    most = std::max(most, without_rounding(1 - total_of(outcomes, &Outcome::probability)));
  }
  return most;
}

BestOutputs outputs_of_rule(const Problem& problem, RuleRunner& runner, const Derivation& rule,
                            std::vector<std::string>& warnings) {
  constexpr std::size_t kMostListed = 25;
  const Outputs given = runner.outputs(rule);
  const std::vector<Observation>& examples = problem.data.examples;
  BestOutputs best{.examples = examples.size(), .cut_off = cut_off_mass(given)};
  for (const std::vector<Outcome>& outcomes : given.distributions) {
    for (const auto& [cell, probability] : outcomes) {
      if (std::isnan(cell)) best.undefined = std::max(best.undefined, probability);
    }
  }
  std::map<double, std::size_t> counts;
  std::size_t unmet = 0;
  for (const Observation& example : examples) {
    ++counts[runner.back_end().class_cells[static_cast<std::size_t>(example.label)]];
    unmet += runner.allows(*problem.output, given, example) ? 0 : 1;
  }
  if (unmet > 0 && best.cut_off > kNotableCutOff) {
    warnings.push_back(with_hint(
        fmt::format("the limits cut off {} of the best rule's runs, and the rest miss {}, which "
                    "can then be scored only as noise; that favours rules with fewer outputs",
                    percent(best.cut_off), counted(unmet, "example")),
        kLimitsHint));
  }
  if (given.distributions.size() != 1) return best;
  const Type& type = problem.grammar.nonterminals[kStart].type;
  for (const auto& [cell, probability] : given.distributions[0]) {
    if (std::isnan(cell) || best.outputs.size() == kMostListed) continue;
    best.outputs.push_back(
        {to_cell(given.strings->value_of(cell, type)), probability, counts[cell]});
  }
  return best;
}

}  // namespace gramarye
