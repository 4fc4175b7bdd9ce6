// How a table is laid out, judged from its first lines: the separator, and where a title ends. The
// judgement is lenient, since a title may hold anything; the strict reading comes afterwards and
// reports whatever does not fit.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace gramarye {

struct TableLayout {
  char separator = ',';
  /// The header's line, counted from 0, or the first row's if there is no header.
  std::size_t start = 0;
  std::size_t title_lines = 0;
  /// The usual number of cells in a record, trailing empty ones included.
  std::size_t width = 0;
  /// As R's write.table leaves it: each row starts with a name, and the header has none for it.
  bool row_names = false;
};

/// A file with no header has no title either: a short first row is a fault there.
TableLayout find_layout(std::span<const std::string> lines, std::optional<char> separator,
                        bool has_header);

}  // namespace gramarye
