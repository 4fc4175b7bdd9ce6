#include "data/reading/read_table.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/reading/formats.hpp"
#include "data/reading/layout.hpp"
#include "data/reading/lines.hpp"
#include "data/reading/records.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kHeadLines = 1000;
constexpr std::size_t kHeadBytes = std::size_t{1} << 20U;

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
  TableBuilder(Table& table, const TableLayout& layout, const ReadOptions& options)
      : table_(table),
        layout_(layout),
        parser_(layout.separator, true),
        headless_(!options.columns.empty()),
        empty_text_(options.empty_text) {
    if (headless_)
      set_names(std::vector<std::string_view>(options.columns.begin(), options.columns.end()));
  }

  void add_line(const Line& line, std::size_t number) {
    const std::string_view text = line.text;
    if (line.skipped && !parser_.complete()) {
      throw InputError(place(),
                       fmt::format("{} names line {}, which is part of a quoted cell of this row",
                                   option::kSkipLines, number),
                       "leave out all the lines of a row, or none");
    }
    if (parser_.complete()) {
      line_ = number;
      text_.assign(text);
      bytes_ = 0;
    }
    bytes_ += text.size() + 1;
    if (const auto at = parser_.feed(text)) {
      if (number != line_) fail_unclosed();
      check_backslashes();
      throw InputError(place(*at, 1), "a quote is out of place here",
                       "put the whole cell in quotes, and double each quote inside it");
    }
    if (!parser_.complete()) {
      if (bytes_ > kMostRecordBytes) fail_unclosed();
      return;
    }
    std::vector<std::string_view>& cells = parser_.cells();
    for (std::size_t i = 0; empty_text_ && i < std::min(cells.size(), names_.size()); ++i) {
      if (cells[i].empty() && cells[i].data() != nullptr && !names_[i].empty())
        cells[i] = kEmptyText;
    }
    if (std::ranges::all_of(cells, &std::string_view::empty)) return;
    if (layout_.separator == ' ') drop_padding(cells);
    names_.empty() ? add_header(cells) : add_row(cells);
  }

  void finish(bool lines_skipped) {
    if (!parser_.complete()) fail_unclosed();
    if (table_.rows == 0 && lines_skipped) {
      throw InputError(fmt::format("{}: {} leaves no rows", table_.name, option::kSkipLines));
    }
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

  /// Call it only for a record that cannot be parsed. In a valid one, `\"` is a backslash at the
  /// end of a cell.
  void check_backslashes() const {
    const std::size_t at = text_.find(R"(\")");
    if (at == std::string::npos) return;
    std::string command = R"(sed -E 's/\\(["\\])/\1\1/g')";
    if (table_.name != "<stdin>") {
      command += fmt::format(" < {} > {}", shell_quoted(table_.name),
                             shell_quoted(table_.name + ".converted"));
    }
    throw InputError(place(at, 2), "a backslash escapes this quote, but in CSV a quote is doubled",
                     "convert the file with: " + command);
  }

  [[noreturn]] void fail_unclosed() const {
    check_backslashes();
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
      if (!name.empty()) folded_names_.push_back(fold_case(name));
    }
    dictionaries_.resize(sources_.size());
    std::ranges::sort(folded_names_);
    // A row could equal a header of one word, or of numbers, by chance.
    const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
    if (sources_.size() < 2 || std::ranges::all_of(folded_names_, is_number)) folded_names_.clear();
  }

  [[noreturn]] void fail_duplicate(std::string_view name) const {
    const std::string what = fmt::format("two columns are named {}", quote(name));
    if (headless_) throw InputError(fmt::format("{}: {}", option::kColumns, what));
    std::string hint = fmt::format(
        "rename one; if this line is data, name the columns with {}; if the header comes later, "
        "leave out the lines above it with {}",
        option::kColumns, option::kSkipLines);
    if (layout_.title_lines > 0) hint += " (the lines above it are too short to be the header)";
    throw InputError(place(text_.rfind(name), name.size()), what, hint);
  }

  void check_width(const std::vector<std::string_view>& cells) const {
    const std::size_t needed = sources_.empty() ? 0 : sources_.back() + 1;
    // A stray separator shifts cells, so empty ones at the end pass only if most records have them.
    bool fits = cells.size() == names_.size() || cells.size() == needed ||
                (cells.size() == layout_.width && cells.size() > needed);
    for (std::size_t i = names_.size(); i < cells.size(); ++i) fits = fits && cells[i].empty();
    if (!fits) {
      const bool more = cells.size() > names_.size();
      const std::string_view last = cells.back();
      throw InputError(
          place(more ? text_.rfind(last) : text_.size(), more ? last.size() : 1),
          fmt::format("this row has {}, but {} {}", counted(cells.size(), "cell"),
                      headless_ ? fmt::format("{} names", option::kColumns) : "the header has",
                      names_.size()),
          more ? "a cell that holds the separator must be in quotes"
               : fmt::format("every row needs every cell, even an empty one; if this line is a "
                             "note or a footer, add {} {}",
                             option::kSkipLines, line_));
    }
    for (std::size_t i = 1; !headless_ && sources_.size() < names_.size() && i < cells.size();
         ++i) {
      if (cells[i].empty() || !names_[i].empty()) continue;
      throw InputError(place(text_.rfind(cells[i]), cells[i].size()),
                       fmt::format("column {} has a value here but no name in the header", i + 1),
                       "name the column, or remove the cell");
    }
  }

  /// Whether a record is the header again. In another order it is an error rather than a new order
  /// for the rows below, since a row of rankings can look just the same.
  [[nodiscard]] bool repeats_header(const std::vector<std::string_view>& cells) const {
    std::vector<std::string> found;
    bool in_order = true;
    for (const std::size_t i : sources_) {
      std::string name = fold_case(cells[i]);
      if (name.empty() && names_[i].empty()) continue;
      if (!std::ranges::binary_search(folded_names_, name)) return false;
      in_order = in_order && name == fold_case(names_[i]);
      found.push_back(std::move(name));
    }
    std::ranges::sort(found);
    if (found.empty() || found != folded_names_) return false;
    if (in_order) return true;
    throw InputError(place(0, text_.size()),
                     "this is the header again, with its columns in another order",
                     "put the columns of every part of the file in one order; if this line is "
                     "data, rename a column");
  }

  void add_row(const std::vector<std::string_view>& cells) {
    check_width(cells);
    if (repeats_header(cells)) {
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
  bool empty_text_;
  bool aligned_ = false;
  /// The header's name for every cell of a record, and the cell that each column of the table
  /// takes.
  std::vector<std::string> names_;
  std::vector<std::size_t> sources_;
  /// Sorted and in lower case; none if a repeat of the header could not be told from a row.
  std::vector<std::string> folded_names_;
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
  LineReader lines(path, options);
  Table table{.name = lines.name()};
  // A skipped line keeps its place in the head, as a blank one, so that lines keep their numbers.
  std::vector<bool> skipped;
  for (std::size_t kept = 0, bytes = 0; kept < kHeadLines && bytes < kHeadBytes;) {
    const auto line = lines.next();
    if (!line) break;
    bytes += table.head.emplace_back(line->text).size();
    skipped.push_back(line->skipped);
    if (!line->skipped) ++kept;
  }
  refuse_arff(table.name, table.head);
  const TableLayout layout = find_layout(table.head, options.separator, options.columns.empty());
  table.separator = layout.separator;
  remark_on(layout, table);

  TableBuilder builder(table, layout, options);
  std::size_t number = layout.start;
  for (; number < table.head.size(); ++number) {
    builder.add_line({table.head[number], skipped[number]}, number + 1);
  }
  while (const auto line = lines.next()) builder.add_line(*line, ++number);
  lines.account_for_skipped(table);
  builder.finish(!options.skip_lines.empty());
  return table;
}

}  // namespace gramarye
