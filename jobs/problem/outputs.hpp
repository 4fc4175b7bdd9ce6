// Labels and rules can be at odds in ways that no likelihood sees as a fault: a class spelled
// otherwise, a missing cell, nothing to measure a rule's size on. The run would succeed, with a
// senseless answer.
#pragma once

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// Gives each class the rules' spelling of it, and warns of what cannot be put right.
void match_labels_to_rules(Problem& problem);

}  // namespace gramarye
