// What the two halves of the installed interface share.
#pragma once

#include <gramarye/gramarye.hpp>

#include "frontends/cli/command.hpp"

namespace gramarye {

struct __attribute__((visibility("hidden"))) Result::State {
  Answer answer;
  bool can_be_saved = false;
  /// If the result was read from a saved run, that run.
  std::optional<std::string> saved_run;
};

/// InputError is hidden in the library, so callers get the installed type in its place.
template <class Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw BadInput(error.what());
  }
}

}  // namespace gramarye
