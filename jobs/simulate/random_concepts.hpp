// Concepts on every combination of some 0/1 features, with a few objects labelled at random.
#pragma once

#include "data/table.hpp"

namespace gramarye {

struct RandomConcepts {
  std::uint32_t features = 7;
  std::uint32_t count = 1;
  /// Each concept takes the next of these numbers of positive examples.
  std::vector<std::uint32_t> positives = {3, 4, 5, 6};
  std::uint32_t negatives = 2;
};

/// Its columns are `concept`, `f1`, `f2`, ... and `label`.
Table random_concepts(const RandomConcepts& concepts, std::uint64_t seed);

/// Throws InputError if a table that is to be made would have too many rows.
void check_rows(std::size_t rows, std::size_t most, std::string_view hint);

}  // namespace gramarye
