// The files of grammars/, built into the program so that it runs from any folder.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "grammar/error.hpp"

namespace gramarye {

struct Preset {
  std::string_view name;
  std::string_view text;

  /// Its first comment line.
  [[nodiscard]] std::string_view description() const;
  /// Named in angle brackets, so that it cannot be mistaken for a file.
  [[nodiscard]] Source source() const;
};

/// In order of name.
std::span<const Preset> presets();

/// Takes a name in any letter case, with or without `.gram`.
std::optional<Preset> find_preset(std::string_view name);

/// What to tell someone who asked for a preset that does not exist.
std::string preset_hint(std::string_view name);

}  // namespace gramarye
