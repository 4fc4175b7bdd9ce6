// A table's file as numbered lines of checked UTF-8, less those that the user skips.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/files/files.hpp"
#include "data/reading/read_table.hpp"

namespace gramarye {

struct Line {
  /// Without its ending, and empty if it is skipped.
  std::string_view text;
  bool skipped = false;
};

/// Lines end in LF, CRLF or CR.
class LineReader {
 public:
  LineReader(const std::string& path, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return file_.name(); }

  /// Valid until the next call.
  std::optional<Line> next();

  /// Once every line is read: tells the table what was skipped. Throws InputError for a range that
  /// the file does not have.
  void account_for_skipped(Table& table) const;

 private:
  std::optional<std::string_view> next_in_file();
  std::optional<std::string_view> next_delayed();
  [[nodiscard]] std::size_t find_ending(std::size_t from) const;

  InputFile file_;
  std::string buffer_;
  std::size_t start_ = 0;
  /// Of the line last given out.
  std::size_t number_ = 0;

  std::vector<LineRange> skip_;
  /// For each range, whether it has skipped a line that is not blank.
  std::vector<bool> skipped_text_;
  /// A pipe cannot be read twice, so as many lines are read ahead as a range counts from the end.
  std::size_t delay_ = 0;
  std::deque<std::string> ahead_;
  std::string current_;
};

}  // namespace gramarye
