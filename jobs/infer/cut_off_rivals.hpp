// A stochastic rule can lose only because it has too many runs to follow.
#pragma once

#include "jobs/problem/request.hpp"
#include "semantics/back_end.hpp"

namespace gramarye {

/// Looks for such a rule among draws from the prior. It passes over those that call themselves,
/// since their runs may truly never end.
void warn_of_cut_off_rivals(const Problem& problem, const Run& run, const BackEnd& on_data,
                            std::vector<std::string>& warnings);

}  // namespace gramarye
