#include "data/lookalikes.hpp"

#include <map>

#include "data/cells.hpp"

namespace gramarye {
namespace {

/// Replaces each accented Latin letter by NUL. Also returns whether an accent was a separate
/// combining character, as in macOS file names.
std::pair<std::string, bool> without_accented(std::string_view text) {
  std::string rest;
  bool separate = false;
  while (!text.empty()) {
    const auto [point, bytes] = take_character(text);
    if (point >= 0x300 && point < 0x370 && !rest.empty()) {
      rest.back() = '\0';
      separate = true;
    } else if ((point >= 0xC0 && point < 0x250) || (point >= 0x1E00 && point < 0x1F00)) {
      rest += '\0';
    } else {
      rest += bytes;
    }
  }
  return {rest, separate};
}

}  // namespace

std::string appearance(std::string_view text) {
  std::string seen;
  while (!text.empty()) {
    const auto [point, bytes] = take_character(text);
    if (point >= 0xFF01 && point <= 0xFF5E) {
      seen += static_cast<char>(point - 0xFEE0);
    } else if (point == 0xA0 || point == 0x202F) {
      seen += ' ';
    } else if (point != 0xAD && point != 0x200B && point != 0x2060 && point != 0xFEFF) {
      seen += bytes;
    }
  }
  return seen;
}

std::optional<std::pair<std::size_t, std::size_t>> find_lookalikes(const Column& cells) {
  std::map<std::string, std::size_t> words;
  std::map<std::pair<std::string, bool>, std::size_t> accented;
  for (std::size_t level = 0; level < cells.levels.size(); ++level) {
    std::string word = fold_case(appearance(cells.levels[level]));
    word.erase(word.find_last_not_of(".,;") + 1);
    // Single letters are often codes in which case matters.
    if (word.size() < 2 || is_missing(cells.levels[level])) continue;
    if (const auto [rest, separate] = without_accented(word); rest != word) {
      const auto other = accented.find({rest, !separate});
      if (other != accented.end()) return std::pair(level, other->second);
      accented.try_emplace({rest, separate}, level);
    }
    const auto [earlier, fresh] = words.try_emplace(std::move(word), level);
    if (!fresh) return std::pair(level, earlier->second);
  }
  return std::nullopt;
}

}  // namespace gramarye
