// Independent tasks spread over threads. A task runs in short slices, so threads stay evenly
// loaded and a run can be watched and stopped; what a task computes never depends on its thread.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "core/engine.hpp"

namespace gramarye::core {

/// The work after which a slice should end: a few milliseconds.
inline constexpr std::uint64_t kSliceWork = 2'000'000;

/// The default budget of a run, over all its chains: about 50 seconds of one core.
inline constexpr double kWorkBudget = 5e10;

class Workers {
 public:
  Workers(const RunSettings& settings, const Monitor& monitor);

  /// Calls `slice(task)` for each task until it returns false, never twice at once for one task.
  /// The first exception is rethrown.
  void run(std::size_t tasks, const std::function<bool(std::size_t)>& slice);

  /// Why the run must end now, if it must. Safe on any thread, and it never goes back.
  std::optional<Stop> halt();

  /// Progress to show from now on. Safe on any thread; it is never shown to fall.
  void report(double fraction);

 private:
  void show_progress() const;
  [[nodiscard]] double time_used() const;

  const RunSettings& settings_;
  const Monitor& monitor_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> interrupted_ = false;
  std::atomic<double> progress_ = 0;
};

}  // namespace gramarye::core
