#include "io/read_table.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "io/files.hpp"
#include "io/layout.hpp"
#include "io/records.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kHeadLines = 1000;
constexpr std::size_t kHeadBytes = std::size_t{1} << 20U;

/// Checked UTF-8 lines, ended by LF, CRLF or CR.
class LineReader {
 public:
  LineReader(const std::string& path, const std::optional<std::string>& encoding)
      : file_(path, kMostTableBytes) {
    if (encoding) {
      buffer_ = to_utf8(file_.rest(), *encoding, name());
    } else {
      file_.append_block(buffer_);
    }
  }

  [[nodiscard]] const std::string& name() const { return file_.name(); }

  /// Valid until the next call.
  std::optional<std::string_view> next() {
    std::size_t end = find_ending(start_);
    // One byte beyond the ending is needed to tell CR from CRLF.
    for (bool more = true; more && end + 1 >= buffer_.size(); end = find_ending(end)) {
      buffer_.erase(0, start_);
      end -= std::exchange(start_, 0);
      if (end > kMostRecordBytes) {
        throw InputError(fmt::format("{}:{}: this line is over the limit of {} MB", name(),
                                     number_ + 1, kMostRecordBytes >> 20U));
      }
      more = file_.append_block(buffer_);
    }
    if (start_ == buffer_.size()) return std::nullopt;
    std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
    // Files that were put end to end have one at the start of each.
    constexpr std::string_view kByteOrderMark = "\uFEFF";
    while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    start_ = std::min(buffer_.size(), end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    ++number_;
    if (const std::size_t at = find_invalid_text(line); at != std::string_view::npos) {
      throw InputError(place_in_line(name(), number_, line.substr(0, at), at),
                       "this is not UTF-8 text",
                       "name the encoding, as in --encoding windows-1252 or --encoding utf-16; "
                       "save a workbook as CSV first");
    }
    return line;
  }

 private:
  [[nodiscard]] std::size_t find_ending(std::size_t from) const {
    while (from < buffer_.size() && buffer_[from] != '\n' && buffer_[from] != '\r') ++from;
    return from;
  }

  InputFile file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
};

/// Codes one column's cells. One-byte cells, which fill most large tables, skip the hashing.
class Dictionary {
 public:
  void add(std::string_view cell, Column& column) {
    std::uint32_t& entry =
        cell.size() == 1 ? by_byte_[static_cast<unsigned char>(cell[0])] : entry_of(cell);
    if (entry == 0) {
      column.levels.emplace_back(cell);
      entry = static_cast<std::uint32_t>(column.levels.size());
    }
    column.codes.push_back(entry - 1);
  }

 private:
  std::uint32_t& entry_of(std::string_view cell) {
    key_.assign(cell);
    return by_text_[key_];
  }

  /// One more than the code; a valid one-byte cell is ASCII.
  std::array<std::uint32_t, 128> by_byte_{};
  boost::unordered_flat_map<std::string, std::uint32_t> by_text_;
  std::string key_;
};

class TableBuilder {
 public:
  TableBuilder(Table& table, const TableLayout& layout, const std::vector<std::string>& names)
      : table_(table), layout_(layout), parser_(layout.separator, true), headless_(!names.empty()) {
    if (headless_) set_names(std::vector<std::string_view>(names.begin(), names.end()));
  }

  void add_line(std::string_view text, std::size_t number) {
    if (parser_.complete()) {
      line_ = number;
      text_.assign(text);
      bytes_ = 0;
    }
    bytes_ += text.size() + 1;
    if (const auto at = parser_.feed(text)) {
      if (number != line_) fail_unclosed();
      throw InputError(place(*at, 1), "a quote is out of place here",
                       "put the whole cell in quotes, and double each quote inside it");
    }
    if (!parser_.complete()) {
      if (bytes_ > kMostRecordBytes) fail_unclosed();
      return;
    }
    std::vector<std::string_view>& cells = parser_.cells();
    if (std::ranges::all_of(cells, &std::string_view::empty)) return;
    if (layout_.separator == ' ') drop_padding(cells);
    names_.empty() ? add_header(cells) : add_row(cells);
  }

  void finish() {
    if (!parser_.complete()) fail_unclosed();
    if (table_.columns.empty()) throw InputError(fmt::format("{}: the file is empty", table_.name));
    if (table_.rows == 0) {
      throw InputError(fmt::format("{}: there are no rows below the header", table_.name));
    }
    if (repeats_ > 0) table_.remarks.push_back("skipped " + counted(repeats_, "header line"));
  }

 private:
  [[nodiscard]] Place place(std::size_t offset = 0, std::size_t length = 0) const {
    return line_ == 0 ? Place{} : place_in_line(table_.name, line_, text_, offset, length);
  }

  [[noreturn]] void fail_unclosed() const {
    std::size_t opening = 0;
    bool open = false;
    for (std::size_t i = 0; i < text_.size(); ++i) {
      if (text_[i] != '"') continue;
      open = !open;
      if (open && (i == 0 || text_[i - 1] != '"')) opening = i;
    }
    throw InputError(place(opening, 1), "this quote is never closed",
                     "end the cell with a quote, or remove this one");
  }

  /// Runs of spaces align columns, unless single spaces account for every cell.
  void drop_padding(std::vector<std::string_view>& cells) {
    if (!aligned_ && cells.size() == names_.size() && !cells[0].empty()) return;
    if (std::erase_if(cells, [](auto cell) { return cell.data() == nullptr; }) > 0) aligned_ = true;
  }

  void add_header(std::vector<std::string_view> cells) {
    table_.header_line = static_cast<std::uint32_t>(line_);
    if (layout_.row_names) cells.insert(cells.begin(), std::string_view());
    set_names(cells);
  }

  void set_names(const std::vector<std::string_view>& cells) {
    if (cells.size() > kMostColumns) {
      throw InputError(place(), fmt::format("there are {} columns, and the limit is {}",
                                            cells.size(), kMostColumns));
    }
    std::set<std::string_view> seen;
    for (const std::string_view cell : cells) {
      const std::string_view name = trim(cell);
      if (!name.empty() && !seen.insert(name).second) fail_duplicate(name);
      const bool kept = !name.empty() || (names_.empty() && !headless_);
      if (kept) {
        sources_.push_back(names_.size());
        table_.columns.push_back({.name = std::string(name)});
      }
      names_.emplace_back(name);
    }
    dictionaries_.resize(sources_.size());
  }

  [[noreturn]] void fail_duplicate(std::string_view name) const {
    const std::string what = fmt::format("two columns are named {}", quote(name));
    if (headless_) throw InputError("--columns: " + what);
    std::string hint = "rename one; if this line is data, name the columns with --columns";
    if (layout_.title_lines > 0) hint += " (the lines above it are too short to be the header)";
    throw InputError(place(text_.rfind(name), name.size()), what, hint);
  }

  void check_width(const std::vector<std::string_view>& cells) const {
    const std::size_t needed = sources_.empty() ? 0 : sources_.back() + 1;
    // A stray separator shifts cells, so empty ones at the end pass only if they are the rule.
    bool fits = cells.size() == names_.size() || cells.size() == needed ||
                (cells.size() == layout_.width && cells.size() > needed);
    for (std::size_t i = names_.size(); i < cells.size(); ++i) fits = fits && cells[i].empty();
    if (!fits) {
      const bool more = cells.size() > names_.size();
      const std::string_view last = cells.back();
      throw InputError(place(more ? text_.rfind(last) : text_.size(), more ? last.size() : 1),
                       fmt::format("this row has {}, but {} {}", counted(cells.size(), "cell"),
                                   headless_ ? "--columns names" : "the header has", names_.size()),
                       more ? "a cell that holds the separator must be in quotes"
                            : "every row needs every cell: write NA for one that is missing");
    }
    for (std::size_t i = 1; !headless_ && sources_.size() < names_.size() && i < cells.size();
         ++i) {
      if (cells[i].empty() || !names_[i].empty()) continue;
      throw InputError(place(text_.rfind(cells[i]), cells[i].size()),
                       fmt::format("column {} has a value here but no name in the header", i + 1),
                       "name the column, or remove the cell");
    }
  }

  void add_row(const std::vector<std::string_view>& cells) {
    check_width(cells);
    if (std::ranges::all_of(sources_, [&](std::size_t i) { return cells[i] == names_[i]; }) &&
        sources_.size() > 1 && !parse_number(names_[sources_.back()])) {
      ++repeats_;
      return;
    }
    if (++table_.rows * sources_.size() > kMostCells) {
      throw InputError(
          fmt::format("{}: the table is over the limit of {} cells", table_.name, kMostCells));
    }
    table_.lines.push_back(static_cast<std::uint32_t>(line_));
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      dictionaries_[i].add(cells[sources_[i]], table_.columns[i]);
    }
  }

  Table& table_;
  TableLayout layout_;
  RecordParser parser_;
  bool headless_;
  bool aligned_ = false;
  /// Of every cell of a record, and the cell that each column of the table takes.
  std::vector<std::string> names_;
  std::vector<std::size_t> sources_;
  std::vector<Dictionary> dictionaries_;
  std::size_t repeats_ = 0;
  /// The record being read: its first line, that line's text, and its size so far.
  std::size_t line_ = 0;
  std::string text_;
  std::size_t bytes_ = 0;
};

void remark_on(const TableLayout& layout, Table& table) {
  if (layout.separator != ',') {
    const std::string name = layout.separator == '\t'  ? "tabs"
                             : layout.separator == ' ' ? "spaces"
                                                       : quote({&layout.separator, 1});
    table.remarks.push_back("separated by " + name);
  }
  if (layout.title_lines > 0) {
    table.remarks.push_back("skipped " + counted(layout.title_lines, "title line"));
  }
  if (layout.row_names) table.remarks.emplace_back("each row starts with its name");
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options) {
  LineReader lines(path, options.encoding);
  Table table{.name = lines.name()};
  for (std::size_t bytes = 0; table.head.size() < kHeadLines && bytes < kHeadBytes;) {
    const auto line = lines.next();
    if (!line) break;
    bytes += table.head.emplace_back(*line).size();
  }
  const TableLayout layout = find_layout(table.head, options.separator, options.columns.empty());
  table.separator = layout.separator;
  remark_on(layout, table);

  TableBuilder builder(table, layout, options.columns);
  std::size_t number = layout.start;
  for (; number < table.head.size(); ++number) builder.add_line(table.head[number], number + 1);
  while (const auto line = lines.next()) builder.add_line(*line, ++number);
  builder.finish();
  return table;
}

}  // namespace gramarye
