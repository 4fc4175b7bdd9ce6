// Faults in what a user wrote. Every layer throws InputError; front ends print it and go on or
// exit.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gramarye {

/// A named piece of UTF-8 text: a file, a preset or a formula.
struct Source {
  std::string name;
  std::string text;
};

/// A run of bytes in a source. An empty `source` means no place.
struct Place {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;
  std::size_t length = 0;
};

/// "file:line:column: what", then the line, a caret under the place, and "hint: ..." if given.
std::string describe(const Place& place, std::string_view what, std::string_view hint = {});
/// The same for a message that has no place.
inline std::string with_hint(std::string_view what, std::string_view hint) {
  return describe({}, what, hint);
}

/// Bad usage or input, as opposed to a fault of the program or of the system.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string_view what, std::string_view hint = {})
      : InputError(Place{}, what, hint) {}
  InputError(const Place& place, std::string_view what, std::string_view hint = {})
      : std::runtime_error(describe(place, what, hint)) {}
};

/// "did you mean `x`?" for the candidate nearest to `word`, or nothing when none is near.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates);

}  // namespace gramarye
