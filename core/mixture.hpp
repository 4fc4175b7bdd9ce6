// The mixture of moves that the tempering and SMC engines apply.
#pragma once

#include <array>

#include "core/kernel.hpp"

namespace gramarye::core {

class Mixture {
 public:
  /// Moves guided by the data cost tens of evaluations. They repay it only where the data are
  /// informative enough to make blind proposals hopeless, which is judged by the score gap.
  Mixture(const Sites& sites, double gap);

  Move draw(Random& random) const { return slots_[random.below(slots_.size())]; }

 private:
  std::array<Move, 64> slots_{};
};

/// How far the score of a typical tree from the prior falls short of the best conceivable.
double score_gap(const Sites& sites, Evaluator& evaluator);

}  // namespace gramarye::core
