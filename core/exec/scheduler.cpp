#include "core/exec/scheduler.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/exec/execution_context.hpp"

namespace gramarye {
namespace {

using Seconds = std::chrono::duration<double>;

}  // namespace

Scheduler::Scheduler(const RunSettings& settings, const Monitor& monitor)
    : monitor_(monitor), threads_(settings.threads) {
  if (const std::optional<double> limit = settings.time_limit_seconds) {
    deadline_ = start_ + std::chrono::duration_cast<Clock::duration>(Seconds(*limit));
  }
  // A rank that gave up by its own clock would leave the others waiting for it.
  if (!context_of(monitor)->shared()) interrupt_->happened = monitor.interrupted;
}

Scheduler Scheduler::with_time(double share) const {
  Scheduler part = *this;
  part.progress_taken_ = 0;
  if (const Clock::time_point now = Clock::now(); deadline_ && now < *deadline_) {
    part.deadline_ = now + std::chrono::duration_cast<Clock::duration>((*deadline_ - now) * share);
  }
  return part;
}

Scheduler Scheduler::take(double progress, double time) {
  Scheduler part = with_time(time);
  const double from = progress_taken_;
  progress_taken_ += (1 - from) * progress;
  part.monitor_ = monitor_.stage(from, progress_taken_);
  return part;
}

RunSettings Scheduler::applied_to(RunSettings settings) const {
  constexpr double kLeastSeconds = 1e-3;
  settings.threads = threads_;
  if (deadline_) {
    settings.time_limit_seconds =
        std::max(kLeastSeconds, Seconds(*deadline_ - Clock::now()).count());
  }
  return settings;
}

void Scheduler::report(double done) const {
  if (monitor_.progress) monitor_.progress(done);
}

bool Scheduler::spent(double seconds_needed) const {
  if (monitor_.stopping()) return true;
  // The clock is read inside a piece, so that the ranks agree on it.
  const auto look = [&](std::size_t /*index*/, const Scheduler& /*own*/) {
    return *deadline_ - Clock::now() <= Seconds(seconds_needed) ? "spent" : "";
  };
  return deadline_ && !run(1, look, true)[0].empty();
}

void Scheduler::heed_interrupt() const {
  constexpr Seconds kGrace{0.7};
  if (!interrupt_->happened || !interrupt_->happened()) return;
  const Clock::duration now = Clock::now().time_since_epoch();
  Clock::duration first{};
  if (interrupt_->first_seen.compare_exchange_strong(first, now) || now - first < kGrace) return;
  throw std::runtime_error("interrupted before there was a result to show");
}

}  // namespace gramarye
