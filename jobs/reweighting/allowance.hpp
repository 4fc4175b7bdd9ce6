// What one part of a job may use: its threads and ranks, its part of the progress bar, and its part
// of the time limit. Time that a part leaves over goes to the parts after it.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "core/exec/pieces.hpp"

namespace gramarye {

class Allowance {
 public:
  /// Of a whole job, whose time starts now.
  explicit Allowance(const RunSettings& settings = {}, const Monitor& monitor = {});

  /// For the next phase, which gets these shares of the bar and of the time that are left.
  Allowance take(double progress, double time = 1);

  using Task = std::function<std::string(std::size_t index, Allowance own)>;
  /// As run_pieces, with the time shared among the tasks.
  [[nodiscard]] std::vector<std::string> run(std::size_t count, const Task& task) const;
  /// As share_pieces.
  [[nodiscard]] std::vector<std::string> share(
      std::size_t count, const std::function<std::string(std::size_t)>& task) const;

  /// For a run of an engine that is to use all of it.
  [[nodiscard]] RunSettings applied_to(RunSettings settings) const;
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  void report(double done) const;

  /// Whether there has been an interrupt, or the time left is less than this. All ranks get one
  /// answer, so all must ask.
  [[nodiscard]] bool spent(double seconds_needed = 0) const;
  /// After an interrupt a job has a moment in which to sum up what it has. Past that, this throws.
  /// Every loop that may be long calls it; it is safe on any thread.
  void heed_interrupt() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Interrupt {
    std::function<bool()> happened;
    std::atomic<Clock::duration> first_seen{};
  };

  /// A copy with this share of the time that is left.
  [[nodiscard]] Allowance with_time(double share) const;

  Monitor monitor_;
  std::uint32_t threads_;
  std::optional<Clock::time_point> deadline_;
  double progress_taken_ = 0;
  std::shared_ptr<Interrupt> interrupt_ = std::make_shared<Interrupt>();
};

}  // namespace gramarye
