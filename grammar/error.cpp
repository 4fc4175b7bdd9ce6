#include "grammar/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "grammar/utf8.hpp"

namespace gramarye {
namespace {

std::size_t characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// The line around a place, cut to a width that a terminal can show, with a caret line below.
std::string excerpt(std::string_view line, std::size_t at, std::size_t length) {
  constexpr std::size_t kMargin = 80;
  std::size_t begin = at > kMargin ? at - kMargin : 0;
  std::size_t end = std::min(line.size(), at + kMargin);
  while (begin < at && continues_character(line[begin])) ++begin;
  while (end < line.size() && continues_character(line[end])) ++end;
  std::string shown(line.substr(begin, end - begin));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::size_t indent = characters(line.substr(begin, at - begin));
  const std::size_t width = characters(line.substr(at, std::min(length, end - at)));
  return fmt::format("\n  {}\n  {}{}", shown, std::string(indent, ' '),
                     std::string(std::max<std::size_t>(width, 1), '^'));
}

/// Edits between two words, ignoring letter case; swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char p, unsigned char q) {
    return std::tolower(p) == std::tolower(q);
  };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + !same(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string describe(const Place& place, std::string_view what, std::string_view hint) {
  std::string message(what);
  if (place.source) {
    const std::string_view text = place.source->text;
    const std::string_view before = text.substr(0, place.offset);
    const std::size_t start = before.rfind('\n') + 1;  // npos + 1 is 0
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    message =
        fmt::format("{}:{}:{}: {}{}", place.source->name, std::ranges::count(before, '\n') + 1,
                    characters(before.substr(start)) + 1, what,
                    excerpt(line, before.size() - start, place.length));
  }
  if (!hint.empty()) message += fmt::format("\nhint: {}", hint);
  return message;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestWord = 200;
  if (word.size() > kLongestWord) return {};
  const std::string* nearest = nullptr;
  std::size_t least = word.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestWord || candidate == word) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least && distance < std::max(word.size(), candidate.size())) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? fmt::format("did you mean `{}`?", *nearest) : std::string();
}

}  // namespace gramarye
