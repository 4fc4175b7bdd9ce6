#include "jobs/problem/presets.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {

std::string_view Preset::description() const {
  if (!text.starts_with('#')) return {};
  const std::string_view line = text.substr(0, text.find('\n'));
  return line.substr(std::min(line.find_first_not_of("# "), line.size()));
}

Source Preset::source() const { return {fmt::format("<{}>", name), std::string(text)}; }

std::optional<Preset> find_preset(std::string_view name) {
  const std::string wanted = fold_case(name);
  for (const Preset& preset : presets()) {
    if (wanted == preset.name || wanted == fmt::format("{}.gram", preset.name)) return preset;
  }
  return std::nullopt;
}

std::string preset_hint(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& preset : presets()) names.emplace_back(preset.name);
  const std::string guess = did_you_mean(name, names);
  return guess.empty() ? "`gramarye presets` lists the presets" : guess;
}

}  // namespace gramarye
