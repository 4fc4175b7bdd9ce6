// Scheduler::run.
//
// With at least as many pieces as ranks, each piece stays on one rank, and threads take the next as
// they come free. With fewer, the ranks split into a team for each piece, which spreads its own
// work further. Either way the ranks then pool what they have, so that all go on alike.
#include <algorithm>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>

#include "core/exec/execution_context.hpp"
#include "core/exec/scheduler.hpp"

namespace gramarye {
namespace {

std::size_t divide_up(std::size_t total, std::size_t parts) { return (total + parts - 1) / parts; }

}  // namespace

class Scheduler::Pieces {
 public:
  Pieces(const Scheduler& whole, const Piece& compute, bool small)
      : whole_(whole),
        context_(context_of(monitor_)),
        store_(small ? nullptr : context_->store),
        // Small calls are not numbered, so how many there are has no bearing on the checkpoint.
        key_(small ? context_->path : context_->next_key()),
        threads_(std::max(whole.threads_, 1U)),
        compute_(compute),
        small_(small) {}

  std::vector<std::string> run(std::size_t count) {
    std::vector<std::string> results(count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::string* kept = store_ != nullptr ? store_->find(key_of(index)) : nullptr;
      if (kept != nullptr) results[index] = *kept;
      if (kept == nullptr) to_do_.push_back(index);
    }
    if (to_do_.empty()) return results;
    count_ = count;
    if (to_do_.size() < context_->ranks.count) {
      run_in_team();
    } else {
      run_in_threads();
    }
    if (context_->shared() && alarmed(monitor_)) outcome_.halt = Stop::interrupted;
    TaskResults all = context_->pool(key_, std::move(outcome_));
    if (all.fault) all.fault->raise();
    for (auto& [index, bytes] : all.results) results[index] = std::move(bytes);
    return results;
  }

 private:
  [[nodiscard]] std::string key_of(std::size_t index) const {
    return key_ + '/' + std::to_string(index);
  }

  void run_in_team() {
    const Ranks all = context_->ranks;
    const auto start = [&](std::size_t team) { return divide_up(team * all.count, to_do_.size()); };
    const std::size_t team = context_->position() * to_do_.size() / all.count;
    run_piece(to_do_[team], {all.first + start(team), start(team + 1) - start(team)}, threads_, 1,
              true);
  }

  void run_in_threads() {
    const std::size_t workers =
        std::min<std::size_t>(threads_, divide_up(to_do_.size(), context_->ranks.count));
    if (workers == 1) return work(workers, true);
    std::size_t busy = workers;
    std::condition_variable idle;
    std::vector<std::jthread> helpers;
    helpers.reserve(workers);
    for (std::size_t i = 0; i < workers; ++i) {
      helpers.emplace_back([&] {
        guard(0, [&] { work(workers, false); });
        const std::lock_guard lock(mutex_);
        if (--busy == 0) idle.notify_one();
      });
    }
    for (std::unique_lock lock(mutex_);
         !idle.wait_for(lock, std::chrono::milliseconds(20), [&] { return busy == 0; });) {
      lock.unlock();
      guard(0, [&] { show_progress(); });
      lock.lock();
    }
  }

  /// Small pieces are dealt out, since asking for one would take longer than computing it.
  std::size_t next_position() {
    if (context_->shared() && !small_) return context_->network->claim(key_);
    return taken_++ * context_->ranks.count + context_->position();
  }

  void work(std::size_t workers, bool caller) {
    const Ranks here{context_->ranks.first + context_->position(), 1};
    const std::size_t abreast = workers * context_->ranks.count;
    // The pieces of a last, partial wave share out the threads that would otherwise idle.
    const std::size_t last_wave = (to_do_.size() - 1) % abreast + 1;
    for (std::size_t at = next_position(); at < to_do_.size(); at = next_position()) {
      if (to_do_[at] >= abandoned_from_) continue;
      const bool last = at + last_wave >= to_do_.size();
      const std::size_t beside = last ? divide_up(last_wave, context_->ranks.count) : workers;
      run_piece(to_do_[at], here, divide_up(threads_, beside),
                divide_up(to_do_.size(), abreast) - at / abreast, caller);
    }
  }

  /// `turns` pieces, this one first, are still to run here one after another, and share the time.
  void run_piece(std::size_t index, Ranks ranks, std::size_t threads, std::size_t turns,
                 bool caller) {
    Scheduler own = whole_.with_time(1 / static_cast<double>(turns));
    own.threads_ = static_cast<std::uint32_t>(threads);
    own.monitor_ = {};
    double done = 0;
    const auto advance = [&](double fraction) {
      if (fraction > done) done_ += fraction - std::exchange(done, fraction);
      if (caller) show_progress();
    };
    if (monitor_.progress && !small_) own.monitor_.progress = advance;
    own.monitor_.interrupted = [&] { return index >= abandoned_from_ || alarmed(monitor_); };
    const auto inner = std::make_shared<ExecutionContext>();
    inner->store = store_;
    inner->network = context_->network;
    inner->ranks = ranks;
    inner->path = key_of(index);
    inner->interrupted = context_->interrupted && monitor_.interrupted;
    own.monitor_ = place_monitor(std::move(own.monitor_), inner);
    guard(index, [&] {
      std::string bytes = compute_(index, own);
      if (inner->position() != 0) return;
      if (store_ != nullptr && !alarmed(own.monitor_)) store_->finish(inner->path, bytes);
      advance(1);
      const std::lock_guard lock(mutex_);
      outcome_.results.emplace_back(index, std::move(bytes));
    });
  }

  /// An exception abandons the pieces from `index` on; earlier ones may yet throw their own.
  template <class Action>
  void guard(std::size_t index, const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      outcome_.fail(PieceFault::caught(index));
      abandoned_from_ = outcome_.fault->index;
    }
  }

  /// Other ranks are taken to be as far on as this one.
  void show_progress() const {
    if (!monitor_.progress || small_) return;
    const auto places = static_cast<double>(std::min(context_->ranks.count, to_do_.size()));
    const double done = static_cast<double>(count_ - to_do_.size()) + places * done_;
    monitor_.progress(std::min(1.0, done / static_cast<double>(count_)));
  }

  const Scheduler& whole_;
  const Monitor& monitor_ = whole_.monitor_;
  std::shared_ptr<ExecutionContext> context_;
  CheckpointStore* store_;
  std::string key_;
  std::uint32_t threads_;
  const Piece& compute_;
  bool small_;
  std::size_t count_ = 0;
  std::vector<std::size_t> to_do_;

  std::atomic<std::size_t> taken_ = 0;
  std::atomic<std::size_t> abandoned_from_ = std::numeric_limits<std::size_t>::max();
  std::atomic<double> done_ = 0;
  std::mutex mutex_;
  TaskResults outcome_;
};

std::vector<std::string> Scheduler::run(std::size_t count, const Piece& compute, bool small) const {
  return Pieces(*this, compute, small).run(count);
}

}  // namespace gramarye
