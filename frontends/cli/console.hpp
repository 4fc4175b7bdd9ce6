// What belongs to the process rather than to a job: Ctrl-C and the progress bar.
#pragma once

#include <chrono>
#include <mutex>

#include "core/engine.hpp"

namespace gramarye {

/// Ctrl-C kills until a job first asks its monitor whether to stop, since until then there is
/// nothing to save. After that the first asks the run to stop and the second kills. A process that
/// was started with Ctrl-C ignored goes on ignoring it. If standard error is a terminal, a run that
/// lasts shows a bar there.
class Console {
 public:
  Console() = default;
  ~Console() { wipe(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  Monitor monitor();
  /// Clears the bar, so that something else can be printed.
  void wipe();
  /// From here on no work is left to stop, so a first Ctrl-C gives the outputs a second and then
  /// kills.
  void work_is_over();
  static bool interrupted();
  /// A shell stops its loop or script only for a command that died of the signal, whatever its exit
  /// status.
  static void die_of_interrupt();

 private:
  using Clock = std::chrono::steady_clock;
  void draw(double done);

  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_ + std::chrono::milliseconds(500);
  bool drawn_ = false;
  std::once_flag listening_;
};

}  // namespace gramarye
