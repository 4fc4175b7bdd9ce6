#include "grammar/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "grammar/limits.hpp"
#include "grammar/utf8.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::gram {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

constexpr auto kKeywords =
    std::to_array<std::string_view>({"and", "or", "xor", "not", "in", "if", "then", "else", "for",
                                     "exists", "forall", "true", "false"});

// Longer symbols come before their prefixes.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"<=>", "->", "=>", "==", "!=", "<=", ">=", "..", "<", ">", "=", "+", "-", "*",
     "/",   "%",  "(",  ")",  "[",  "]",  "{",  "}",  ",", ";", ":", "|", "@", "."});

constexpr auto kPasted = std::to_array<Pair>({{"→", "->"},
                                              {"⟶", "->"},
                                              {"∧", "and"},
                                              {"∨", "or"},
                                              {"¬", "not"},
                                              {"⊕", "xor"},
                                              {"⇒", "=>"},
                                              {"⇔", "<=>"},
                                              {"≤", "<="},
                                              {"≥", ">="},
                                              {"≠", "!="},
                                              {"∈", "in"},
                                              {"∀", "forall"},
                                              {"∃", "exists"},
                                              {"−", "-"},
                                              {"×", "*"}});

/// What other languages write, and what to write instead.
constexpr auto kMistakes = std::to_array<Pair>({{"::=", "`->`"},
                                                {":=", "`->` in a rule, or `=` in a `def`"},
                                                {"&&", "`and`"},
                                                {"&", "`and`"},
                                                {"||", "`or`"},
                                                {"===", "`==`"},
                                                {"!==", "`!=`"},
                                                {"!", "`not`"},
                                                {"~", "`not`"},
                                                {"<->", "`<=>`"},
                                                {"<>", "`!=`"},
                                                {"=<", "`<=`"},
                                                {"**", "`pow(a, b)`"},
                                                {"^", "`pow(a, b)`"},
                                                {"//", "`#` to start a comment"},
                                                {"/*", "`#` to start a comment"},
                                                {"...", "a range as `1..10`"},
                                                {"–", "`-`"}});

constexpr auto kWrongQuotes = std::to_array<std::string_view>({"'", "“", "”", "„", "‘", "’", "`"});

bool is_digit(std::uint32_t c) { return c >= '0' && c <= '9'; }

bool is_space(std::uint32_t c) {
  return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) ||
         c == 0x202F || c == 0x3000 || c == 0xFEFF;
}

/// Beyond ASCII, everything outside the blocks of punctuation and mathematical symbols.
bool is_letter(std::uint32_t c) {
  if (c < 0xC0) return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == 0xB5;
  return c <= 0x10FFFF && c != 0xD7 && c != 0xF7 && c != 0xFEFF && !(c >= 0x2000 && c <= 0x206F) &&
         !(c >= 0x2190 && c <= 0x2BFF) && !(c >= 0x3000 && c <= 0x3003);
}

Character first_character(std::string_view text) { return take_character(text); }

std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const auto [code, bytes] = first_character(text.substr(length));
    if (!is_letter(code) && !(length > 0 && is_digit(code))) break;
    length += bytes.size();
  }
  return length;
}

/// A point belongs to a number only before a digit, so that `1..10` is a range.
std::size_t number_length(std::string_view text) {
  const auto digits_from = [&](std::size_t at) {
    while (at < text.size() && is_digit(text[at])) ++at;
    return at;
  };
  const auto holds = [&](std::size_t at, std::string_view choices) {
    return at < text.size() && choices.find(text[at]) != std::string_view::npos;
  };
  std::size_t length = digits_from(0);
  if (holds(length, ".") && digits_from(length + 1) > length + 1) length = digits_from(length + 1);
  if (length > 0 && holds(length, "eE")) {
    const std::size_t exponent = length + (holds(length + 1, "+-") ? 2 : 1);
    if (digits_from(exponent) > exponent) length = digits_from(exponent);
  }
  return length;
}

bool is_keyword(std::string_view word) { return contains(kKeywords, word); }

class Lexer {
 public:
  explicit Lexer(const std::shared_ptr<const Source>& source)
      : source_(source), text_(source->text) {}

  Token next() {
    skip_blanks();
    if (rest().empty()) return {.offset = at_};
    if (rest().front() == '"') return text();
    if (const std::size_t length = word_length(rest()); length > 0) return word(length);
    if (const std::size_t length = number_length(rest()); length > 0) return number(length);
    return symbol();
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  [[noreturn]] void fail(std::size_t length, std::string_view what, std::string_view hint) const {
    throw InputError({source_, at_, length}, what, hint);
  }

  Token take(TokenKind kind, std::string_view spelling, std::size_t length) {
    at_ += length;
    return {kind, std::string(spelling), at_ - length, length};
  }

  void skip_blanks() {
    while (!rest().empty()) {
      const auto [code, bytes] = first_character(rest());
      if (code == '#') {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (is_space(code)) {
        at_ += bytes.size();
      } else {
        return;
      }
    }
  }

  Token word(std::size_t length) {
    if (length > limits::kNameBytes) {
      fail(length, fmt::format("this name is longer than {} bytes", limits::kNameBytes),
           "shorten it; a column with a long name is written `x[\"name\"]`");
    }
    const std::string_view spelling = rest().substr(0, length);
    return take(is_keyword(spelling) ? TokenKind::keyword : TokenKind::word, spelling, length);
  }

  Token number(std::size_t length) {
    if (const std::size_t letters = word_length(rest().substr(length)); letters > 0) {
      fail(length + letters, "a number runs into a name",
           "write a product as `2 * a`, and a column that starts with a digit as `x[\"2a\"]`");
    }
    return take(TokenKind::number, rest().substr(0, length), length);
  }

  char escape() {
    constexpr std::string_view kEscapes = "\"\\nt";
    const std::string_view code = rest().substr(1, 3);
    if (const auto which = kEscapes.find(code.substr(0, 1));
        !code.empty() && which != std::string_view::npos) {
      at_ += 2;
      return "\"\\\n\t"[which];
    }
    unsigned byte = 0;
    if (code.size() == 3 && code[0] == 'x' &&
        std::from_chars(code.data() + 1, code.data() + 3, byte, 16).ptr == code.data() + 3 &&
        byte < 0x80) {
      at_ += 4;
      return static_cast<char>(byte);
    }
    fail(1, "unknown escape in text", R"(write a backslash as `\\`; the others are \" \n \t \x1f)");
  }

  Token text() {
    const std::size_t start = at_++;
    std::string contents;
    while (!rest().starts_with('"')) {
      if (rest().empty() || rest().front() == '\n') {
        at_ = start;
        fail(1, "this text has no closing quote", "end it with a straight `\"` on the same line");
      }
      contents += rest().front() == '\\' ? escape() : text_[at_++];
    }
    ++at_;
    return {TokenKind::text, std::move(contents), start, at_ - start};
  }

  Token symbol() {
    const auto starts = [&](std::string_view prefix) { return rest().starts_with(prefix); };
    const auto* const found = std::ranges::find_if(kSymbols, starts);
    const std::size_t length = found != kSymbols.end() ? found->size() : 0;
    for (const auto& [mistake, fix] : kMistakes) {
      if (mistake.size() > length && starts(mistake)) {
        fail(mistake.size(), fmt::format("`{}` is not part of the language", mistake),
             fmt::format("write {}", fix));
      }
    }
    if (length > 0) return take(TokenKind::symbol, *found, length);
    for (const auto& [pasted, plain] : kPasted) {
      if (!starts(pasted)) continue;
      return take(is_keyword(plain) ? TokenKind::keyword : TokenKind::symbol, plain, pasted.size());
    }
    const auto [code, bytes] = first_character(rest());
    if (std::ranges::any_of(kWrongQuotes, starts)) {
      fail(bytes.size(), "wrong kind of quote",
           "write text in straight double quotes, as in `\"red\"`");
    }
    fail(bytes.size(), fmt::format("unexpected character U+{:04X}", code),
         code == 0 ? "save the file as UTF-8" : "remove it, or put it in double quotes");
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::shared_ptr<const Source> checked_source(Source source) {
  if (source.text.size() > limits::kTextBytes) {
    throw InputError(
        fmt::format("{}: the text is longer than {} bytes", source.name, limits::kTextBytes),
        "`for` writes many alternatives in one line");
  }
  if (source.text.starts_with("\xEF\xBB\xBF")) source.text.erase(0, 3);
  const auto shared = std::make_shared<Source>(std::move(source));
  for (std::string_view rest = shared->text; !rest.empty();) {
    const std::size_t at = shared->text.size() - rest.size();
    if (take_character(rest).valid()) continue;
    shared->text.resize(at);  // The message quotes the line, and must itself be UTF-8.
    throw InputError({shared, at, 1}, "the text is not UTF-8 here", "save the file as UTF-8");
  }
  return shared;
}

std::vector<Token> tokenize(const std::shared_ptr<const Source>& source) {
  Lexer lexer(source);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != TokenKind::end);
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && text.size() <= limits::kNameBytes && word_length(text) == text.size() &&
         !is_keyword(text);
}

}  // namespace gramarye::gram
