// The jobs that look at a grammar without inferring anything: score a formula, check the whole.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/rules.hpp"

namespace gramarye {

struct ScoreResult {
  Setup setup;
  /// It has no probability. Its log likelihood is minus infinity if it makes the data impossible.
  Rule rule;
  double derivations = 1;
  /// The labelled rows, each counted as often as it is repeated.
  std::size_t examples = 0;
  /// The formula's thresholds that the table does not give. The prior is that of a grammar which
  /// has them too.
  std::vector<Threshold> added_thresholds;
  std::vector<std::string> warnings;
};

ScoreResult score_formula(Problem problem, const std::string& formula);

struct CheckResult {
  struct Group {
    std::vector<std::string> nonterminals;
    std::vector<std::string> branching;
    double growth = 0;
  };
  Setup setup;
  std::string type;
  std::size_t nonterminals = 0;
  std::size_t productions = 0;
  std::vector<Group> groups;
  std::uint64_t smallest_tree = 0;
  /// If finite.
  std::optional<double> derivations;
  /// Only under fixed weights. The size may be infinite.
  std::optional<double> finite_probability;
  std::optional<double> expected_size;
  /// Shares of the prior, from `draws` draws. The second is within the size limit.
  Estimate beyond_limit;
  std::optional<Estimate> constant_rules;
  std::size_t draws = 0;
  std::vector<std::string> warnings;
};

CheckResult check_problem(const Problem& problem, std::uint64_t seed = 1);

}  // namespace gramarye
