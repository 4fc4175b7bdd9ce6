#include "data/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

namespace gramarye {
namespace {

bool all_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool is_missing(std::string_view cell) { return cell.empty(); }

std::optional<double> parse_number(std::string_view cell, char mark) {
  constexpr std::string_view kTypesetMinus = "\u2212";
  std::string text(cell);
  if (text.starts_with(kTypesetMinus)) text.replace(0, kTypesetMinus.size(), "-");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (mark != '.' && text.find('.') != std::string::npos) return std::nullopt;
  std::ranges::replace(text, mark, '.');
  double number = 0;
  const char* last = text.data() + text.size();
  const auto [end, fault] = std::from_chars(text.data(), last, number);
  if (fault != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number == 0 ? 0 : number;  // -0 is 0
}

std::optional<double> parse_number_either_mark(std::string_view cell) {
  const auto number = parse_number(cell);
  return number ? number : parse_number(cell, ',');
}

bool looks_grouped(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         all_digits(cell.substr(0, at)) && all_digits(cell.substr(at + 1));
}

std::string cell_key(std::string_view cell) {
  // Codes such as 01 and 001, and integers too long for a double, are not spellings of a number.
  const bool code = all_digits(cell) && cell.size() > 1 && (cell[0] == '0' || cell.size() > 15);
  auto number = parse_number(cell);
  if (!number && !looks_grouped(cell, ',')) number = parse_number(cell, ',');
  return number && !code ? fmt::to_string(*number) : fold_case(cell);
}

std::vector<std::string> split_text(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string quote(std::string_view text) { return fmt::format("`{}`", abbreviate(text)); }

std::string shell_quoted(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-.,/:";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(text);
  }
  return fmt::format("'{}'", fmt::join(split_text(text, '\''), R"('\'')"));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool starts_with_formula_sign(std::string_view text) {
  constexpr std::array kSigns = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return text.starts_with(sign); });
}

}  // namespace gramarye
