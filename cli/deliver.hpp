// Where an answer goes: the terminal, and the files that were asked for.
#pragma once

#include "cli/command.hpp"

namespace gramarye {

struct Delivery {
  bool json = false;
  std::optional<std::string> run_file;

  void declare(Usage& usage, const CommandInfo& info);
  /// Finds an output that cannot be written before the run rather than after it.
  void check(const Command& command) const;
  void deliver(const Answer& answer, Host& host) const;
};

}  // namespace gramarye
