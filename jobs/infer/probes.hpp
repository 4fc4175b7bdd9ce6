// Objects on which to compare rules. On the data alone, rules that differ in meaning may agree by
// accident, so probes cover the combinations of features that the data lack.
#pragma once

#include <optional>

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// None if only the data will do, because rules may look at relations or at the whole table.
std::optional<Objects> make_probes(const Problem& problem);

/// Roughly the nanoseconds that one node of a rule takes on these objects.
double cost_per_node(const Grammar& grammar, const Objects& objects);

}  // namespace gramarye
