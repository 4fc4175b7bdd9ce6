// Ties a command to its checkpoint.
#pragma once

#include "cli/command.hpp"

namespace gramarye {

struct Invocation;

struct Resumption {
  void declare(Usage& /*usage*/, const CommandInfo& /*info*/) {}
  void begin(const Invocation& /*call*/, Host& /*host*/) {}
  /// Once the answer has been delivered.
  void finish(Host& /*host*/) {}
};

}  // namespace gramarye
