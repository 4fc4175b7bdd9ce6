// A result as tidy tables, for CSV and for data frames. They are cut from its document, so a new
// key becomes a new column.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "jobs/results/document.hpp"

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

/// All the tables that a result has, or those among `wanted`.
std::vector<ResultFrame> frames_of(ResultDocument document,
                                   std::span<const std::string> wanted = {});

}  // namespace gramarye
