#include "shown.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <span>
#include <vector>

#include "pages.hpp"

namespace gramarye::test {
namespace {

// Several times the Monte Carlo error of any estimate in the guide.
constexpr double kAbsoluteSlack = 0.03;
constexpr double kRelativeSlack = 0.05;
// A standard error is itself a rough estimate.
constexpr double kRelativeSlackOfError = 0.5;

struct Token {
  std::string text;
  bool is_decimal;
  bool ends_column;
};

std::vector<Token> tokens_of(const std::string& line) {
  static const std::regex kBars("(█|▉|▊|▋|▌|▍|▎|▏)+");
  static const std::regex kToken(R"((-?\d+\.\d+)|\w+|…|±|\S)");
  const std::string text = std::regex_replace(line, kBars, "") + "  ";
  std::vector<Token> tokens;
  for (std::sregex_iterator at(text.begin(), text.end(), kToken), end; at != end; ++at) {
    tokens.push_back({at->str(), (*at)[1].matched, at->suffix().str().starts_with("  ")});
  }
  return tokens;
}

/// `is_error` says that the tokens follow a ±.
bool agrees(const Token& shown, const Token& printed, bool is_error) {
  if (!shown.is_decimal) return shown.text == printed.text;
  // Trailing zeros are dropped, so a decimal may be printed as a whole number.
  if (!printed.is_decimal && printed.text.find_first_not_of("0123456789") != std::string::npos) {
    return false;
  }
  const double value = std::stod(shown.text);
  const double relative = is_error ? kRelativeSlackOfError : kRelativeSlack;
  return std::abs(std::stod(printed.text) - value) <= kAbsoluteSlack + relative * std::abs(value);
}

bool starts(std::span<const Token> shown, std::span<const Token> printed, bool is_error = false) {
  if (shown[0].text == "…") {
    if (shown.size() == 1) return true;
    for (; !printed.empty(); printed = printed.subspan(1)) {
      if (starts(shown.subspan(1), printed)) return true;
    }
    return false;
  }
  if (printed.empty() || !agrees(shown[0], printed[0], is_error)) return false;
  if (shown.size() == 1) return printed[0].ends_column;
  return starts(shown.subspan(1), printed.subspan(1), shown[0].text == "±");
}

}  // namespace

bool prints(const std::string& printed, const std::string& shown) {
  const std::vector<Token> wanted = tokens_of(shown);
  return wanted.empty() || std::ranges::any_of(lines_of(printed), [&](const std::string& line) {
           return starts(wanted, tokens_of(line));
         });
}

}  // namespace gramarye::test
