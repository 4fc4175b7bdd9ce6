// An engine's independent tasks, spread over threads and ranks. A task runs in short slices, so
// threads stay evenly loaded and a run can be watched and stopped; what a task computes never
// depends on where it runs. Every rank takes all the engine's decisions itself, from the same
// state.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "core/exec/execution_context.hpp"

namespace gramarye::core {

/// The work after which a slice should end: a few milliseconds.
inline constexpr std::uint64_t kSliceWork = 2'000'000;

/// The default budget of a run, over all its chains: about 50 seconds of one core.
inline constexpr double kWorkBudget = 5e10;

/// How the state of a task goes from the rank that ran it to the others.
struct StateCodec {
  std::function<std::string(std::size_t)> pack;
  std::function<void(std::size_t, std::string_view)> unpack;
};

/// An engine's place in the checkpoint. It does nothing if there is none.
struct CheckpointSlot {
  /// The state at which an earlier run stopped, or null.
  const std::string* earlier = nullptr;
  /// Calls its argument for the present state, if that is wanted. No task may have been halted.
  std::function<void(const std::function<std::string()>&)> keep = [](const auto& /*state*/) {};
};

class Workers {
 public:
  using Slice = std::function<bool(std::size_t)>;

  Workers(const RunSettings& settings, const Monitor& monitor);

  /// Calls `slice(task)` for each task until it returns false, never twice at once for one task.
  /// The first exception is rethrown.
  void run(std::size_t tasks, const Slice& slice);
  /// The same, but each task runs on one rank only, always the same, and the others get its state.
  void spread(std::size_t tasks, const Slice& slice, const StateCodec& codec);
  /// Whether it is true on every rank.
  bool everywhere(bool holds);

  /// Why a task must end now, if it must. Safe on any thread, and it never goes back.
  std::optional<Stop> halt();
  /// The same for decisions between tasks: all ranks get one answer.
  std::optional<Stop> halted();

  /// Each call is for another engine of the run.
  CheckpointSlot checkpoint_slot();

  // Progress is the fraction reported, and of the rest, the share of the expected work that is
  // spent. So it moves even while the engine cannot tell how near the end is. All three are safe on
  // any thread, and progress is never shown to fall.
  void report(double fraction);
  void spend(std::uint64_t work);
  /// By default the budget.
  void expect(double work) { expected_work_ = work; }

 private:
  TaskResults pool(TaskResults own);
  void show_progress();
  [[nodiscard]] double time_used() const;

  const RunSettings& settings_;
  const Monitor& monitor_;
  std::shared_ptr<ExecutionContext> context_;
  std::string key_;
  std::size_t bookmarks_ = 0;
  std::optional<Stop> agreed_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> interrupted_ = false;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<double> reported_ = 0;
  std::atomic<std::uint64_t> spent_work_ = 0;
  std::atomic<double> expected_work_ = kWorkBudget * settings_.budget;
  double shown_ = 0;
};

}  // namespace gramarye::core
