// Follows the documentation as a reader would: its own text is what gets saved and typed, so a page
// cannot drift from the program.
#pragma once

#include <string>
#include <vector>

#include "program.hpp"

namespace gramarye::test {

struct Block {
  std::string language;
  std::string text;
  /// The last name in backticks before the block, which is where a reader is told to save it.
  std::string file;
};

std::string read_source(const std::string& path);
std::vector<std::string> lines_of(const std::string& text);
/// The Markdown pages in a folder of the project and below it, in order of their paths.
std::vector<std::string> pages_in(const std::string& folder);
/// The fenced blocks of a Markdown page.
std::vector<Block> blocks_of(const std::string& page);

/// A folder outside the checkout, with a copy of `examples` and a home of its own. `gramarye`,
/// `cmake` and `c++` are this build's, and `build` is a link to it.
class Desk : public Scratch {
 public:
  Desk();
  /// Gives a line to the shell.
  [[nodiscard]] Finished type(const std::string& command) const;
  /// Adds --json, and requires success.
  [[nodiscard]] Json result_of(const std::string& command) const;
};

}  // namespace gramarye::test
