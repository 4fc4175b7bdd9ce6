#include "jobs/reweighting/allowance.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/exec/archive.hpp"
#include "core/exec/execution_context.hpp"

namespace gramarye {
namespace {

using Seconds = std::chrono::duration<double>;

}  // namespace

Allowance::Allowance(const RunSettings& settings, const Monitor& monitor)
    : monitor_(monitor), threads_(settings.threads) {
  if (const std::optional<double> limit = settings.time_limit_seconds) {
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(*limit));
  }
  // A rank that gave up by its own clock would leave the others waiting for it.
  if (!context_of(monitor)->shared()) interrupt_->happened = monitor.interrupted;
}

Allowance Allowance::with_time(double share) const {
  Allowance part = *this;
  part.progress_taken_ = 0;
  if (const Clock::time_point now = Clock::now(); deadline_ && now < *deadline_) {
    part.deadline_ = now + std::chrono::duration_cast<Clock::duration>((*deadline_ - now) * share);
  }
  return part;
}

Allowance Allowance::take(double progress, double time) {
  Allowance part = with_time(time);
  const double from = progress_taken_;
  progress_taken_ += (1 - from) * progress;
  part.monitor_ = monitor_.stage(from, progress_taken_);
  return part;
}

std::vector<std::string> Allowance::run(std::size_t count, const Task& task) const {
  return run_pieces(monitor_, threads_, count, [&](std::size_t index, const Resources& resources) {
    heed_interrupt();
    Allowance own = with_time(1 / static_cast<double>(resources.turns));
    own.monitor_ = resources.monitor;
    own.threads_ = resources.threads;
    return task(index, std::move(own));
  });
}

std::vector<std::string> Allowance::share(
    std::size_t count, const std::function<std::string(std::size_t)>& task) const {
  return share_pieces(monitor_, threads_, count, [&](std::size_t index, const Resources&) {
    heed_interrupt();
    return task(index);
  });
}

RunSettings Allowance::applied_to(RunSettings settings) const {
  constexpr double kLeastSeconds = 1e-3;
  settings.threads = threads_;
  if (deadline_) {
    settings.time_limit_seconds =
        std::max(kLeastSeconds, Seconds(*deadline_ - Clock::now()).count());
  }
  return settings;
}

void Allowance::report(double done) const {
  if (monitor_.progress) monitor_.progress(done);
}

bool Allowance::spent(double seconds_needed) const {
  if (monitor_.stopping()) return true;
  // The clock is read inside a piece, so that the ranks agree on it.
  return deadline_ && from_bytes<bool>(share(1, [&](std::size_t) {
           return to_bytes(*deadline_ - Clock::now() <= Seconds(seconds_needed));
         })[0]);
}

void Allowance::heed_interrupt() const {
  constexpr Seconds kGrace{0.7};
  if (!interrupt_->happened || !interrupt_->happened()) return;
  const Clock::duration now = Clock::now().time_since_epoch();
  Clock::duration first{};
  if (interrupt_->first_seen.compare_exchange_strong(first, now) || now - first < kGrace) return;
  throw std::runtime_error("interrupted before there was a result to show");
}

}  // namespace gramarye
