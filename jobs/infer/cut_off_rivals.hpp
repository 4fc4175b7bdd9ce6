// A stochastic rule can lose only because it has too many runs to follow.
#pragma once

#include "jobs/problem/request.hpp"
#include "semantics/rule_runner.hpp"

namespace gramarye {

/// Looks for such a rule among draws from the prior. It passes over those that call themselves,
/// since their runs may truly never end. `runner` is on the data.
void warn_of_cut_off_rivals(const Problem& problem, const Run& run, RuleRunner& runner,
                            std::vector<std::string>& warnings);

}  // namespace gramarye
