// Tables as people save them. The file is streamed, so memory goes to the coded cells alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/table.hpp"

namespace gramarye {

inline constexpr std::size_t kMostTableBytes = std::size_t{2048} << 20U;
inline constexpr std::size_t kMostRecordBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMostCells = 500'000'000;
inline constexpr std::size_t kMostColumns = 20'000;

/// Lines count from 1 at the top of a file, or from -1 at its end. Both ends are included.
struct LineRange {
  std::int64_t first = 1;
  std::int64_t last = 1;
};

struct ReadOptions {
  std::optional<std::string> encoding;
  std::optional<char> separator;
  /// Names for a file with no header. An empty name skips its column.
  std::vector<std::string> columns;
  std::vector<LineRange> skip_lines;
  /// Whether a pair of quotes with nothing in it is read as kEmptyText, and not as an empty cell.
  bool empty_text = false;
};

/// "-" is standard input. Throws InputError, with the place, for anything that cannot be read.
/// Cells are as they were written: nothing is missing yet.
Table read_table(const std::string& path, const ReadOptions& options = {});

}  // namespace gramarye
