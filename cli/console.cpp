#include "cli/console.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "io/grid.hpp"

namespace gramarye {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<bool> interrupt_seen = false;

constexpr std::size_t kLineWidth = 76;

}  // namespace

Console::Console() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

Console::~Console() {
  if (drawn_) std::fprintf(stderr, "\r%*s\r", static_cast<int>(kLineWidth + 2), "");
}

bool Console::interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

Monitor Console::monitor() {
  Monitor monitor{.interrupted = interrupted};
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
