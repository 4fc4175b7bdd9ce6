#include "core/workers.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

namespace gramarye::core {

Workers::Workers(const RunSettings& settings, const Monitor& monitor)
    : settings_(settings), monitor_(monitor) {}

void Workers::run(std::size_t tasks, const std::function<bool(std::size_t)>& slice) {
  std::deque<std::size_t> queue(tasks);
  std::iota(queue.begin(), queue.end(), 0);
  std::mutex mutex;
  std::exception_ptr failure;
  const auto work = [&](bool caller) {
    std::unique_lock lock(mutex);
    while (!queue.empty() && !failure) {
      const std::size_t task = queue.front();
      queue.pop_front();
      lock.unlock();
      bool more = false;
      std::exception_ptr thrown;
      try {
        more = slice(task);
        if (caller) show_progress();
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
    for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work, false);
    work(true);
  }
  if (failure) std::rethrow_exception(failure);
}

std::optional<Stop> Workers::halt() {
  if (monitor_.interrupted && monitor_.interrupted()) interrupted_ = true;
  if (interrupted_) return Stop::interrupted;
  if (time_used() >= 1) return Stop::time_limit;
  return std::nullopt;
}

void Workers::report(double fraction) {
  for (double seen = progress_;
       fraction > seen && !progress_.compare_exchange_weak(seen, fraction);) {
  }
}

void Workers::show_progress() const {
  if (monitor_.progress) monitor_.progress(std::min(1.0, std::max(progress_.load(), time_used())));
}

double Workers::time_used() const {
  if (!settings_.time_limit_seconds) return 0;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  return elapsed.count() / *settings_.time_limit_seconds;
}

}  // namespace gramarye::core
