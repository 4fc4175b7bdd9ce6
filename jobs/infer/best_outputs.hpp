// What the best rule gives, if it makes random choices.
#pragma once

#include "jobs/problem/problem.hpp"
#include "semantics/rule_runner.hpp"

namespace gramarye {

struct BestOutputs {
  struct Output {
    std::string value;
    double probability = 0;
    /// How many of the examples are this.
    std::size_t observed = 0;
  };
  /// Likeliest first, before noise. Empty if the rule reads inputs that differ among the rows.
  std::vector<Output> outputs;
  std::size_t examples = 0;
  /// The probabilities that a limit cuts a run off, and that its value is undefined, on the row
  /// where each is highest.
  double cut_off = 0;
  double undefined = 0;
};

/// A rule that the limits cut off more than this gets a warning.
inline constexpr double kNotableCutOff = 0.001;
inline constexpr std::string_view kLimitsHint =
    "to see whether it matters, raise `steps`, `outputs` and `depth` in the grammar's `limits`, "
    "and lower `probability`";

/// The probability that a limit cuts a run off, on the row where it is highest.
double cut_off_mass(const Outputs& given);

/// `runner` is on the data, with the labels' values as its classes. Warns if labels may have been
/// cut off.
BestOutputs outputs_of_rule(const Problem& problem, RuleRunner& runner, const Derivation& rule,
                            std::vector<std::string>& warnings);

}  // namespace gramarye
