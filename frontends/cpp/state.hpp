// What the two halves of the installed interface share.
#pragma once

#include <gramarye/gramarye.hpp>

#include "frontends/cli/command.hpp"

namespace gramarye {

struct __attribute__((visibility("hidden"))) Result::State {
  /// Either the job's answer, or the document that was read.
  std::optional<Answer> answer;
  std::string document;
  bool can_be_saved = false;

  /// The JSON, with the draws and traces that --json leaves out.
  [[nodiscard]] std::string whole() const;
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
