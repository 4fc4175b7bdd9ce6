// The powers of the likelihood that parallel tempering runs at, from 0 (the prior) up to 1.
#pragma once

#include <span>
#include <vector>

namespace gramarye::core {

struct Ladder {
  std::vector<double> powers;
  /// Moves in a turn of each rung, and of the top rung, which is the one recorded.
  int moves = 8;
  int top_moves = 8;
};

/// A first guess, from how widely the scores of prior draws are spread.
Ladder initial_ladder(double spread);

/// A ladder whose swaps are all rejected about equally often, with as many rungs as that needs,
/// given the rejection rate between each pair of the old rungs (Syed, Bouchard-Côté, Deligiannidis
/// & Doucet, 2022).
Ladder adapt_ladder(const Ladder& ladder, std::span<const double> rejection);

}  // namespace gramarye::core
