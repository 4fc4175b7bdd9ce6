// A result as tidy tables, for CSV and for data frames. They are cut from its JSON document, so a
// saved run gives the same ones as the job that made it, and a new key becomes a new column.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gramarye {

using FrameCell = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

struct ResultFrame {
  std::string name;
  /// None if there are no rows.
  std::vector<std::string> columns;
  /// Each has a cell for every column.
  std::vector<std::vector<FrameCell>> rows;
};

/// The tables that a result of this command may have; with no command, those of any.
std::vector<std::string> frame_names(std::string_view command = {});

/// The tables of a JSON result or a saved run: all that it has, or those among `wanted`. Throws
/// InputError if the text is neither.
std::vector<ResultFrame> frames_of(std::string_view text, std::span<const std::string> wanted = {});

}  // namespace gramarye
