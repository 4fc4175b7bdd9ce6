// Lines of text into records of cells, by libcsv. It is fed a line at a time so that each record
// knows its line, and so that no exception has to pass through its callbacks.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace gramarye {

/// Without the spaces, tabs, line breaks, no-break spaces and byte order marks at its ends.
std::string_view trim(std::string_view text);

class RecordParser {
 public:
  /// Unless `strict`, a misplaced quote is an ordinary character.
  RecordParser(char separator, bool strict);
  ~RecordParser();
  RecordParser(const RecordParser&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;

  /// Takes a line without its ending. Returns the offset of a misplaced quote, if there is one.
  std::optional<std::size_t> feed(std::string_view line);

  /// False while a quoted cell is open.
  [[nodiscard]] bool complete() const { return complete_; }
  /// The trimmed cells of the complete record, valid until the next line. An unquoted empty cell
  /// has no data pointer, which tells a run of spaces from `""`.
  std::vector<std::string_view>& cells() { return cells_; }

 private:
  static void on_cell(void* text, std::size_t length, void* self) noexcept;
  static void on_record(int ending, void* self) noexcept;

  struct Span {
    std::size_t start;
    std::size_t length;
  };

  std::unique_ptr<csv_parser> parser_;
  std::string text_;
  std::vector<Span> spans_;
  std::vector<std::string_view> cells_;
  bool complete_ = true;
  bool out_of_memory_ = false;
};

}  // namespace gramarye
