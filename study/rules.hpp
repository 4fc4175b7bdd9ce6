// Two views of the best rules. Formulas are what the model assigns probability to, and what scripts
// get. Merged rules pool the formulas that mean the same, which is what a reader wants to see.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grammar/formula.hpp"
#include "study/runs.hpp"

namespace gramarye {

/// How a Boolean rule does on the labelled rows.
struct RuleFit {
  /// An undefined value is an error, whatever the label.
  std::size_t errors = 0;
  /// The share of the rows of which it holds.
  double coverage = 0;
  /// The share of those that are in the category; none if there are none.
  std::optional<double> precision;
};

struct Rule {
  std::string formula;
  Derivation derivation;
  double probability = 0;
  double log_prior = 0;
  double log_likelihood = 0;
  /// The class that it picks out, when an answer has rules for several.
  std::optional<std::string> category;
  std::optional<RuleFit> fit;
};

/// The log prior of the derivations that have at most `max_nodes` nodes, summed.
double summed_log_prior(const Problem& problem, std::span<const DerivationClass> derivations,
                        std::size_t max_nodes = SIZE_MAX);

/// The most probable formulas, each summed over its derivations.
std::vector<Rule> best_formulas(const Problem& problem, const Posterior& posterior,
                                std::size_t top);

/// The most probable meanings, each under its simplest formula. `runner` is on `probes`.
std::vector<Rule> merged_rules(const Problem& problem, const Posterior& posterior,
                               RuleRunner& runner, const Objects& probes, std::size_t top);

/// `runner` is on the data. None unless there are labels and the rule is Boolean.
std::optional<RuleFit> measure_fit(RuleRunner& runner, const Derivation& rule, const Target& target,
                                   const Observations& observations);

/// Most probable first, keeping `top`.
void rank_rules(std::vector<Rule>& rules, std::size_t top);

}  // namespace gramarye
