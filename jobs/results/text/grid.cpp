#include "jobs/results/text/grid.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace gramarye {
namespace {

namespace utf = boost::locale::utf;

constexpr std::size_t kPageWidth = 100;

/// fmt knows which characters are wide, but says so only through its padding.
std::size_t width_of(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

std::size_t widest(const Lines& lines) {
  std::size_t width = 0;
  for (const std::string& line : lines) width = std::max(width, width_of(line));
  return width;
}

void drop_trailing_spaces(std::string& line) { line.erase(line.find_last_not_of(' ') + 1); }

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string safe;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    const bool control = point < 0x20 || (point >= 0x7F && point < 0xA0) ||
                         (point >= 0x202A && point <= 0x202E) ||
                         (point >= 0x2066 && point <= 0x2069);
    if ((control && !(keep_lines && point == '\n')) || !utf::is_valid_codepoint(point)) {
      safe += "\uFFFD";
    } else {
      safe.append(start, next);
    }
  }
  return safe;
}

void Grid::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  cells.resize(alignments_.size());
  rows_.push_back(std::move(cells));
}

Lines Grid::lines() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  Lines lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    drop_trailing_spaces(line);
  }
  return lines;
}

Lines side_by_side(std::span<const Lines> blocks) {
  constexpr std::size_t kGap = 4;
  Lines page;
  std::size_t top = 0;
  std::size_t left = 0;
  for (const Lines& block : blocks) {
    if (block.empty()) continue;
    if (left > 0 && left + widest(block) > kPageWidth) {
      top = page.size() + 1;
      left = 0;
    }
    page.resize(std::max(page.size(), top + block.size()));
    for (std::size_t i = 0; i < block.size(); ++i) {
      std::string& line = page[top + i];
      line += std::string(left - width_of(line), ' ') + block[i];
    }
    left += widest(block) + kGap;
  }
  return page;
}

Lines titled(std::string_view title, const Lines& body) {
  if (body.empty()) return {};
  Lines lines = {printable(title)};
  for (const std::string& line : body) lines.push_back("  " + line);
  return lines;
}

}  // namespace gramarye
