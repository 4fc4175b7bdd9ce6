// Labels and rules can be at odds in ways that no likelihood sees as a fault: a class spelled
// otherwise, a missing cell, nothing to measure a rule's size on. The run would succeed, with a
// senseless answer.
#pragma once

#include <vector>

#include "study/problem.hpp"

namespace gramarye {

/// The texts that a rule can give without computing any, ascending. None unless rules give text.
std::vector<Value> possible_texts(const Problem& problem);

/// Gives each class the rules' spelling of it, and warns of what cannot be put right.
void match_labels_to_rules(Problem& problem);

}  // namespace gramarye
