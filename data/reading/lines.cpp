#include "data/reading/lines.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/reading/formats.hpp"
#include "data/reading/records.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

/// The numbers of a range's first and last lines, in a file of that many.
std::pair<std::int64_t, std::int64_t> ends_of(const LineRange& range, std::size_t lines) {
  const auto from_top = [&](std::int64_t line) {
    return line > 0 ? line : static_cast<std::int64_t>(lines) + 1 + line;
  };
  return {from_top(range.first), from_top(range.last)};
}

std::string range_text(std::int64_t first, std::int64_t last) {
  return first == last ? fmt::to_string(first) : fmt::format("{}..{}", first, last);
}

}  // namespace

LineReader::LineReader(const std::string& path, const ReadOptions& options)
    : file_(path, kMostTableBytes, Gzip::unpack),
      skip_(options.skip_lines),
      skipped_text_(skip_.size()) {
  file_.append_block(buffer_);
  refuse_binary_formats(name(), buffer_);
  if (options.encoding) {
    while (file_.append_block(buffer_)) {
    }
    buffer_ = to_utf8(std::move(buffer_), *options.encoding, name());
  }
  for (const auto [first, last] : skip_) {
    delay_ = std::max<std::size_t>(delay_, std::max<std::int64_t>({0, -first, -last}));
  }
}

std::optional<Line> LineReader::next() {
  const auto text = delay_ == 0 ? next_in_file() : next_delayed();
  if (!text) return std::nullopt;
  ++number_;
  bool skipped = false;
  for (std::size_t i = 0; i < skip_.size(); ++i) {
    // Before the end of the file is read, this count of lines is too low. The read-ahead is long
    // enough that a range counted from the end still cannot reach this line by mistake.
    const auto [first, last] = ends_of(skip_[i], number_ + ahead_.size());
    if (std::cmp_less(number_, first) || std::cmp_greater(number_, last)) continue;
    skipped = true;
    if (!trim(*text).empty()) skipped_text_[i] = true;
  }
  if (skipped) return Line{.skipped = true};
  if (const std::size_t at = find_invalid_text(*text); at != std::string_view::npos) {
    throw InputError(
        place_in_line(name(), number_, text->substr(0, at), at), "this is not UTF-8 text",
        fmt::format(
            "name the encoding, as in {} windows-1252 or {} utf-16; save a workbook as CSV first",
            option::kEncoding, option::kEncoding));
  }
  return Line{*text};
}

void LineReader::account_for_skipped(Table& table) const {
  std::vector<std::string> ranges;
  for (std::size_t i = 0; i < skip_.size(); ++i) {
    const std::string given = range_text(skip_[i].first, skip_[i].last);
    const auto [first, last] = ends_of(skip_[i], number_);
    if (first < 1 || first > last || std::cmp_greater(last, number_)) {
      throw InputError(fmt::format("{}: {} names {}, but the file has {}", name(),
                                   option::kSkipLines, given, counted(number_, "line")));
    }
    ranges.push_back(range_text(first, last));
    if (skipped_text_[i]) continue;
    table.warnings.push_back(with_hint(
        fmt::format("{}: {} {} leaves out only blank lines", name(), option::kSkipLines, given),
        "blank lines are counted too, from the top and from the end"));
  }
  if (ranges.empty()) return;
  const bool one = skip_.size() == 1 && skip_[0].first == skip_[0].last;
  table.remarks.push_back(
      fmt::format("left out line{} {}", one ? "" : "s", fmt::join(ranges, ", ")));
}

std::optional<std::string_view> LineReader::next_delayed() {
  while (ahead_.size() <= delay_) {
    const auto line = next_in_file();
    if (!line) break;
    ahead_.emplace_back(*line);
  }
  if (ahead_.empty()) return std::nullopt;
  current_ = std::move(ahead_.front());
  ahead_.pop_front();
  return current_;
}

std::optional<std::string_view> LineReader::next_in_file() {
  std::size_t end = find_ending(start_);
  // One byte beyond the ending is needed to tell CR from CRLF.
  for (bool more = true; more && end + 1 >= buffer_.size(); end = find_ending(end)) {
    buffer_.erase(0, start_);
    end -= std::exchange(start_, 0);
    if (end > kMostRecordBytes) {
      throw InputError(fmt::format("{}:{}: this line is over the limit of {} MB", name(),
                                   number_ + ahead_.size() + 1, kMostRecordBytes >> 20U));
    }
    more = file_.append_block(buffer_);
  }
  if (start_ == buffer_.size()) return std::nullopt;
  std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
  // Concatenated files may have a byte order mark at the start of each.
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  start_ = std::min(buffer_.size(), end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  return line;
}

std::size_t LineReader::find_ending(std::size_t from) const {
  while (from < buffer_.size() && buffer_[from] != '\n' && buffer_[from] != '\r') ++from;
  return from;
}

}  // namespace gramarye
