// Aligned plain text. Every cell passes through `printable`, so nothing that a user wrote can move
// the cursor or recolour the terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/formatting.hpp"

namespace gramarye {

/// With control characters and broken UTF-8 replaced; line breaks too, unless `keep_lines`.
std::string printable(std::string_view text, bool keep_lines = false);

using Lines = std::vector<std::string>;

class Grid {
 public:
  /// One letter a column: `l` aligns it left and `r` right.
  explicit Grid(std::string alignments) : alignments_(std::move(alignments)) {}

  void add(std::vector<std::string> cells);
  [[nodiscard]] Lines lines() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

/// Blocks next to each other for as long as they fit a terminal, then below.
Lines side_by_side(std::span<const Lines> blocks);

/// A line as a title, with the lines indented below it.
Lines titled(std::string_view title, const Lines& body);

}  // namespace gramarye
