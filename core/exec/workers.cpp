#include "core/exec/workers.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

namespace gramarye::core {

Workers::Workers(const RunSettings& settings, const Monitor& monitor)
    : settings_(settings),
      monitor_(monitor),
      context_(context_of(monitor)),
      key_(context_->next_key()) {}

void Workers::run(std::size_t tasks, const Slice& slice) {
  std::deque<std::size_t> queue(tasks);
  std::iota(queue.begin(), queue.end(), 0);
  std::mutex mutex;
  std::exception_ptr failure;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (!queue.empty() && !failure) {
      const std::size_t task = queue.front();
      queue.pop_front();
      lock.unlock();
      bool more = false;
      std::exception_ptr thrown;
      try {
        more = slice(task);
        show_progress();
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (more) queue.push_back(task);
      if (!failure) failure = thrown;
    }
  };
  {
    std::vector<std::jthread> helpers;
    const std::size_t threads = std::min<std::size_t>(settings_.threads, tasks);
    for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

void Workers::spread(std::size_t tasks, const Slice& slice, const StateCodec& codec) {
  if (!context_->shared()) return run(tasks, slice);
  const std::size_t ranks = context_->ranks.count;
  const std::size_t seat = context_->position();
  TaskResults own;
  try {
    run((tasks + ranks - 1 - seat) / ranks, [&](std::size_t i) { return slice(seat + i * ranks); });
    for (std::size_t task = seat; task < tasks; task += ranks) {
      own.results.emplace_back(task, codec.pack(task));
    }
  } catch (...) {
    own.fail(PieceFault::caught(seat));
  }
  for (const auto& [task, bytes] : pool(std::move(own)).results) {
    if (task % ranks != seat) codec.unpack(task, bytes);
  }
}

bool Workers::everywhere(bool holds) {
  TaskResults own;
  own.results.resize(holds ? 1 : 0);
  return pool(std::move(own)).results.size() == context_->ranks.count;
}

TaskResults Workers::pool(TaskResults own) {
  own.halt = halt();
  TaskResults all = context_->pool(key_, std::move(own));
  if (all.fault) all.fault->raise();
  agreed_ = all.halt;
  return all;
}

CheckpointSlot Workers::checkpoint_slot() {
  if (context_->store == nullptr) return {};
  const std::string key = key_ + '/' + std::to_string(bookmarks_++);
  return {context_->store->find(key), [this, key](const std::function<std::string()>& state) {
            if (context_->position() == 0) context_->store->keep(key, state());
          }};
}

std::optional<Stop> Workers::halted() { return context_->shared() ? agreed_ : halt(); }

std::optional<Stop> Workers::halt() {
  if (alarmed(monitor_)) interrupted_ = true;
  if (interrupted_) return Stop::interrupted;
  if (time_used() >= 1) return Stop::time_limit;
  return std::nullopt;
}

void Workers::report(double fraction) {
  for (double seen = reported_;
       fraction > seen && !reported_.compare_exchange_weak(seen, fraction);) {
  }
  show_progress();
}

void Workers::spend(std::uint64_t work) {
  spent_work_ += work;
  show_progress();
}

void Workers::show_progress() {
  if (!monitor_.progress || std::this_thread::get_id() != caller_) return;
  // Other ranks are taken to be as far on as this one.
  const double spent = static_cast<double>(spent_work_ * context_->ranks.count) / expected_work_;
  const double done = reported_ + (1 - reported_) * spent;
  shown_ = std::min(1.0, std::max({shown_, done, time_used()}));
  monitor_.progress(shown_);
}

double Workers::time_used() const {
  if (!settings_.time_limit_seconds) return 0;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  return elapsed.count() / *settings_.time_limit_seconds;
}

}  // namespace gramarye::core
