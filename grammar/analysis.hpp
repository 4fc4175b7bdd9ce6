// What follows from a grammar's shape and weights alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

struct RecursiveGroup {
  std::vector<NonterminalId> nonterminals;
  /// The productions with two or more children in the group, which let a tree branch for ever.
  std::vector<ProductionId> branching;
  /// With weights as probabilities, the factor by which the group's nonterminals multiply in each
  /// generation. From 1 up the expected size is infinite; above 1 so are some trees.
  double growth = 0;
};

struct Analysis {
  std::vector<RecursiveGroup> groups;
  std::uint64_t smallest_tree = 0;
  /// The number of derivations, if finite.
  std::optional<double> derivations;
  /// These two take the normalised weights as fixed probabilities. The size may be infinite.
  double finite_probability = 1;
  double expected_size = 0;
};

Analysis analyse(const Grammar& grammar);

}  // namespace gramarye
