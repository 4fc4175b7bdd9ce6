// Numbers and names as a terminal shows them.
#pragma once

#include <string>
#include <string_view>

#include "core/posterior.hpp"

namespace gramarye {

/// Cut to at most `most` characters, with an ellipsis. The default suits a name in a table.
std::string shorten(std::string_view text, std::size_t most = 24);

/// A bar `width` characters long at a fraction of 1.
std::string bar(double fraction, std::size_t width);

std::string three_decimals(double number);
/// "0.792 ± 0.002", or the value alone if it is exact.
std::string with_error(const Estimate& estimate);
std::string percent(double fraction, int decimals = 0);

}  // namespace gramarye
