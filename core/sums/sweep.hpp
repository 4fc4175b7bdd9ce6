// The inner loop of the inside algorithm, in vector instructions that are chosen at run time. Each
// lane is summed in the same order by all of them, so the processor does not change a result.
#pragma once

#include "core/sums/inside.hpp"

namespace gramarye::core {

/// How a sweep raised the masses, in each lane.
struct SweepGains {
  /// The largest gain, as a share of its mass.
  Lanes largest;
  /// The least and the greatest ratio of a gain to that of the sweep before.
  Lanes least_ratio;
  Lanes greatest_ratio;
};

/// Recomputes the meanings [first, last) in order, each from the latest masses. Unless `gains` is
/// null, it holds what the sweep before added to each meaning, and is brought up to date.
SweepGains sweep(const MassEquations& equations, std::size_t first, std::size_t last, Lanes* slots,
                 Lanes* loops, Lanes* gains);

}  // namespace gramarye::core
