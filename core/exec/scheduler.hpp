// Shares out a job's threads, ranks, time limit and progress bar among its parts.
//
// Independent work is cut into pieces. Every rank runs the same program, and so does a run that
// resumes from a checkpoint: a piece is known by its index, and by the number of its call among
// those made with one Scheduler and its copies. So a piece must return all that it found, since it
// may run elsewhere or not at all. Code between calls may branch on results, on `interrupted` and
// on `spent`, which all ranks agree on, but not on the clock.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine.hpp"

namespace gramarye {

class Scheduler {
 public:
  /// Of a whole job, whose time starts now.
  explicit Scheduler(const RunSettings& settings = {}, const Monitor& monitor = {});

  /// For the next phase, which gets these shares of the bar and of the time that are left. Time
  /// that it leaves over goes to the phases after it.
  Scheduler take(double progress, double time = 1);

  /// A piece gets a scheduler of its own, for an engine or for further pieces.
  using Piece = std::function<std::string(std::size_t index, Scheduler own)>;
  /// The bytes of pieces 0 to count - 1, in order; core/exec/pieces.hpp has this for any type.
  /// `compute` is called from several threads at once, and a single piece gets all the threads and
  /// ranks. The exception of the lowest-numbered piece that throws is rethrown, on every rank.
  /// After an interrupt every piece is still called and should soon return, but none is
  /// checkpointed. `small` work, which is repeated many times, is never checkpointed and reports no
  /// progress.
  [[nodiscard]] std::vector<std::string> run(std::size_t count, const Piece& compute,
                                             bool small = false) const;

  /// The settings, with this scheduler's threads and its remaining time as their limit.
  [[nodiscard]] RunSettings applied_to(RunSettings settings) const;
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  void report(double done) const;
  /// Since the job began.
  [[nodiscard]] double seconds() const { return seconds_since(start_); }

  [[nodiscard]] bool interrupted() const { return monitor_.stopping(); }
  /// Whether there has been an interrupt, or the time left is less than this. All ranks get one
  /// answer, so all must ask.
  [[nodiscard]] bool spent(double seconds_needed = 0) const;
  /// After an interrupt a job has a moment in which to sum up what it has. Past that, this throws.
  /// Any loop that may be long, and cannot end early, calls it. It is safe on any thread.
  void heed_interrupt() const;

 private:
  using Clock = std::chrono::steady_clock;
  class Pieces;
  struct Interrupt {
    std::function<bool()> happened;
    std::atomic<Clock::duration> first_seen{};
  };
  /// A copy with this share of the time that is left.
  [[nodiscard]] Scheduler with_time(double share) const;

  Monitor monitor_;
  std::uint32_t threads_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> deadline_;
  double progress_taken_ = 0;
  std::shared_ptr<Interrupt> interrupt_ = std::make_shared<Interrupt>();
};

}  // namespace gramarye
