#include "frontends/cli/console.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "jobs/results/text/grid.hpp"

namespace gramarye {
namespace {

/// When the first interrupt came, or zero. A signal handler can reach nothing but a global.
std::atomic<std::chrono::steady_clock::duration> first_interrupt{};
static_assert(decltype(first_interrupt)::is_always_lock_free);
std::atomic<bool> delivering = false;

/// A second interrupt kills, unless it is an echo: `timeout` and the like signal both the process
/// and its group.
void on_interrupt(int /*signal*/) {
  constexpr std::chrono::milliseconds kEcho{500};
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  std::chrono::steady_clock::duration first{};
  if (!first_interrupt.compare_exchange_strong(first, now)) {
    if (now - first >= kEcho) Console::die_of_interrupt();
  } else if (delivering) {
    std::signal(SIGALRM, [](int) { Console::die_of_interrupt(); });
    alarm(1);
  }
}

void listen_for_interrupts() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

constexpr std::size_t kLineWidth = 76;

}  // namespace

void Console::wipe() {
  if (drawn_) std::fprintf(stderr, "\r%*s\r", static_cast<int>(kLineWidth + 2), "");
  drawn_ = false;
}

void Console::work_is_over() {
  wipe();
  delivering = true;
  // A command that has not listened so far has nothing to lose by dying at once.
  std::call_once(listening_, [] {});
}

void Console::die_of_interrupt() {
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

bool Console::interrupted() { return first_interrupt.load(std::memory_order_relaxed).count() != 0; }

Monitor Console::monitor() {
  Monitor monitor{.interrupted = [this] {
    std::call_once(listening_, listen_for_interrupts);
    return interrupted();
  }};
  if (isatty(STDERR_FILENO) != 0) monitor.progress = [this](double done) { draw(done); };
  return monitor;
}

void Console::draw(double done) {
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  drawn_ = true;
  const std::string line = fmt::format(
      "[{:<24}] {:3.0f}%  {:.0f} s  {}", bar(done, 24), 100 * std::clamp(done, 0.0, 1.0),
      std::chrono::duration<double>(now - start_).count(),
      interrupted() ? "stopping" : "Ctrl-C for the results so far");
  std::fputs(fmt::format("\r{:<{}}", line, kLineWidth).c_str(), stderr);
}

}  // namespace gramarye
