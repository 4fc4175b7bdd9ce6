// Texts are compared byte by byte, so two that look the same may be different values. These find
// the usual causes, for a warning; nothing is merged on such evidence.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "data/table.hpp"

namespace gramarye {

/// With full-width letters plain, no-break spaces as spaces, and no invisible characters.
std::string appearance(std::string_view text);

/// Two levels, the later first, that a reader would take for one value.
std::optional<std::pair<std::size_t, std::size_t>> find_lookalikes(const Column& cells);

}  // namespace gramarye
