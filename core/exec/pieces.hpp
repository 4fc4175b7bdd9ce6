// Scheduler::run for pieces that give any type which core/exec/archive.hpp can store.
#pragma once

#include "core/exec/archive.hpp"
#include "core/exec/scheduler.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

/// What `compute(index, own_scheduler)` gives for each index, in order.
template <class Compute>
auto run_pieces(const Scheduler& scheduler, std::size_t count, const Compute& compute) {
  const auto piece = [&](std::size_t i, const Scheduler& own) { return to_bytes(compute(i, own)); };
  return transformed(scheduler.run(count, piece), from_bytes<decltype(compute(0, scheduler))>);
}

/// What `compute(index)` gives, for small work such as the terms of a likelihood in an optimiser.
template <class Compute>
auto run_small_pieces(const Scheduler& scheduler, std::size_t count, const Compute& compute) {
  const auto piece = [&](std::size_t i, const Scheduler& /*own*/) {
    scheduler.heed_interrupt();
    return to_bytes(compute(i));
  };
  return transformed(scheduler.run(count, piece, true), from_bytes<decltype(compute(0))>);
}

}  // namespace gramarye
