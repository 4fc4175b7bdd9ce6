// Words into a command whose options have been taken. CLI11 stays behind this header.
#pragma once

#include "frontends/cli/command.hpp"
#include "frontends/cli/deliver.hpp"
#include "frontends/cli/resume.hpp"

namespace gramarye {

/// One use of a command. Its options point into it, so it stays where it is made.
struct Invocation {
  explicit Invocation(CommandInfo command_info);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  CommandInfo info;
  std::unique_ptr<Command> command;
  Delivery delivery;
  Resumption resumption;
  Usage usage;
  /// In the order of `usage`, positional arguments included.
  std::vector<GivenOption> given;
};

/// Null if the words ask for help or the version, which are then written to `out` if there is one.
/// Throws InputError for bad usage.
std::unique_ptr<Invocation> parse_arguments(std::span<const std::string> words, std::ostream* out);

}  // namespace gramarye
