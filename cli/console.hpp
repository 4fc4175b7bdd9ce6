// What belongs to the process rather than to a job: Ctrl-C and the progress bar.
#pragma once

#include <chrono>

#include "core/engine.hpp"

namespace gramarye {

/// From its construction on, the first Ctrl-C asks the run to stop and the second kills. If
/// standard error is a terminal, a run that lasts shows a bar there, which the destructor wipes.
class Console {
 public:
  Console();
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  Monitor monitor();
  static bool interrupted();

 private:
  using Clock = std::chrono::steady_clock;
  void draw(double done);

  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_ + std::chrono::milliseconds(500);
  bool drawn_ = false;
};

}  // namespace gramarye
