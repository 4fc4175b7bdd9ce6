// The meaning of a tree, worked out the slow and obvious way: one row at a time, by recursion.
#pragma once

#include "fixture.hpp"

namespace gramarye::test {

/// In the form of RuleRunner::values.
std::vector<double> interpret(const Problem& problem, const Objects& objects, TreeView tree);

}  // namespace gramarye::test
