#include "data/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kMostPieces = 1000;

/// A named part of a cell, or an unnamed one that is skipped, and the text that ends it.
struct Field {
  std::string name;
  std::string ending;
};

/// At most one of the range and the pattern is given.
struct Splitting {
  std::string column;
  /// Of characters, from 1, or from -1 at the end.
  std::optional<std::pair<double, double>> range;
  std::string pattern;
  std::string opening;
  std::vector<Field> fields;
};

[[noreturn]] void refuse_request(const std::string& request, std::string_view cause) {
  throw InputError(fmt::format("{} {}: {}", option::kSplit, quote(request), cause),
                   "write COLUMN, or COLUMN:1..5 for some of its characters, or a pattern such as "
                   "'COLUMN:{colour}_{size}*'");
}

void read_pattern(const std::string& request, Splitting& splitting) {
  const std::string& pattern = splitting.pattern;
  std::vector<Field>& fields = splitting.fields;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '{' && pattern[at] != '*') {
      (fields.empty() ? splitting.opening : fields.back().ending) += pattern[at];
      continue;
    }
    if (!fields.empty() && fields.back().ending.empty()) {
      refuse_request(request, "nothing shows where one part ends and the next begins");
    }
    fields.emplace_back();
    if (pattern[at] == '*') continue;
    const std::size_t close = pattern.find('}', at);
    if (close == std::string::npos || close == at + 1) {
      refuse_request(request, "each { needs a name and then a }");
    }
    fields.back().name = pattern.substr(at + 1, close - at - 1);
    at = close;
  }
}

Splitting read_request(const Table& table, const std::string& request) {
  const std::size_t colon = request.rfind(':', request.find('{'));
  if (colon == std::string::npos || find_column(table, request)) return {request};
  Splitting splitting{request.substr(0, colon)};
  const std::string part = request.substr(colon + 1);
  if (contains(part, '{')) {
    splitting.pattern = part;
    read_pattern(request, splitting);
    return splitting;
  }
  const std::size_t dots = part.find("..");
  // Then the colon is part of a column's name.
  if (dots == std::string::npos && !find_column(table, splitting.column)) return {request};
  const auto position = [&](const std::string& text) {
    const double number = parse_number(text).value_or(0);
    if (number != 0 && number == std::floor(number)) return number;
    refuse_request(request, "characters count from 1, or from -1 at the end");
  };
  splitting.range = {position(part.substr(0, dots)),
                     position(dots == std::string::npos ? part : part.substr(dots + 2))};
  return splitting;
}

Texts characters_of(std::string_view text) {
  Texts characters;
  for (const char byte : text) {
    if (!continues_character(byte) || characters.empty()) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

std::string_view without_folders(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

std::optional<Texts> characters_in(std::string_view name, std::pair<double, double> range) {
  const Texts all = characters_of(name);
  const auto count = static_cast<double>(all.size());
  const auto index = [&](double position) {
    return position > 0 ? position - 1 : count + position;
  };
  const double first = index(range.first);
  const double last = index(range.second);
  if (first < 0 || last < first || last >= count) return std::nullopt;
  return Texts(all.begin() + std::lround(first), all.begin() + std::lround(last) + 1);
}

/// Each part ends where its ending first occurs, except the last, which reaches to the end.
std::optional<Texts> match_pattern(std::string_view text, const Splitting& splitting) {
  if (!text.starts_with(splitting.opening)) return std::nullopt;
  text.remove_prefix(splitting.opening.size());
  Texts parts;
  for (const Field& field : splitting.fields) {
    const bool last = &field == &splitting.fields.back();
    if (last && !text.ends_with(field.ending)) return std::nullopt;
    const std::size_t end = last ? text.size() - field.ending.size() : text.find(field.ending);
    if (end == std::string_view::npos) return std::nullopt;
    if (!field.name.empty()) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + field.ending.size());
  }
  return parts;
}

Texts pieces_of(const Table& table, std::size_t column, std::size_t level,
                const Splitting& splitting) {
  const std::string& cell = table.columns[column].levels[level];
  if (!splitting.range && splitting.pattern.empty()) return characters_of(cell);
  const bool has_folders = splitting.pattern.find_first_of("/\\") != std::string::npos;
  const std::string_view name = has_folders ? cell : without_folders(cell);
  const std::optional<Texts> pieces =
      splitting.range ? characters_in(name, *splitting.range) : match_pattern(name, splitting);
  if (pieces) return *pieces;
  throw InputError(
      place_of_level(table, column, level),
      fmt::format("cannot split {}: it {}", quote(name),
                  splitting.range ? fmt::format("has no characters {} to {}",
                                                splitting.range->first, splitting.range->second)
                                  : "does not match " + quote(splitting.pattern)));
}

std::string piece_name(const Splitting& splitting, std::size_t piece) {
  std::size_t named = 0;
  for (const Field& field : splitting.fields) {
    if (!field.name.empty() && named++ == piece) return field.name;
  }
  return fmt::format("{}{}", splitting.column, piece + 1);
}

}  // namespace

std::size_t split_column(Table& table, const std::string& request) {
  Splitting splitting = read_request(table, request);
  const std::size_t column = column_for(table, splitting.column, option::kSplit);
  const Column whole = table.columns[column];
  splitting.column = whole.name;
  // pieces[position][level]
  std::vector<Texts> pieces;
  for (std::size_t level = 0; level < whole.levels.size(); ++level) {
    const std::string& cell = whole.levels[level];
    if (is_missing(cell)) continue;
    Texts own = pieces_of(table, column, level, splitting);
    if (own.size() > kMostPieces) {
      throw InputError(
          place_of_level(table, column, level),
          fmt::format("{} takes at most {} characters a cell", option::kSplit, kMostPieces));
    }
    if (pieces.empty()) pieces.assign(own.size(), Texts(whole.levels.size()));
    if (own.size() != pieces.size()) {
      throw InputError(
          place_of_level(table, column, level),
          fmt::format("cannot split {}: it has {}, and earlier cells have {}", quote(cell),
                      counted(own.size(), "character"), pieces.size()),
          parse_number(cell)
              ? "a spreadsheet drops leading zeros unless the column is formatted as text"
              : fmt::format("say which characters to take, as in {} {}", option::kSplit,
                            shell_quoted(whole.name + ":1..3")));
    }
    for (std::size_t i = 0; i < pieces.size(); ++i) pieces[i][level] = std::move(own[i]);
  }
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Column piece = make_column(piece_name(splitting, i), pieces[i]);
    if (contains(table.columns, piece.name, &Column::name)) {
      throw InputError(fmt::format("{}: {} would make a second column {}", table.name,
                                   option::kSplit, quote(piece.name)));
    }
    const std::vector<std::uint32_t> by_level = std::exchange(piece.codes, whole.codes);
    for (std::uint32_t& code : piece.codes) code = by_level[code];
    table.columns.push_back(std::move(piece));
  }
  return column;
}

bool is_split_already(const Table& table, const std::string& request) {
  return find_column(table, piece_name(read_request(table, request), 0)).has_value();
}

}  // namespace gramarye
