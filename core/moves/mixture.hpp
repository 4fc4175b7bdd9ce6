// The mixture of moves that the tempering and SMC engines apply.
#pragma once

#include <array>

#include "core/moves/kernel.hpp"

namespace gramarye::core {

class Mixture {
 public:
  /// The evaluator is used to find what the moves cost.
  Mixture(const Sites& sites, Evaluator& evaluator);

  /// Takes `count` steps, each with a move drawn from the mixture. Returns how many were accepted.
  int apply(Kernel& kernel, Walker& walker, double power, int count) const;

 private:
  std::array<Move, 256> slots_{};
};

}  // namespace gramarye::core
