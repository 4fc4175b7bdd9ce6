// Text to tokens. All that concerns how people type (pasted symbols, habits from other languages,
// odd spaces) is settled here, so that the parser sees one spelling of everything.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/error.hpp"

namespace gramarye::gram {

enum class TokenKind { word, keyword, symbol, number, text, end };

struct Token {
  TokenKind kind = TokenKind::end;
  /// The ASCII spelling of a pasted symbol; the contents of text, with escapes undone.
  std::string spelling;
  std::size_t offset = 0;
  std::size_t length = 0;
};

/// Drops a byte-order mark. Throws InputError if the text is too long or is not UTF-8.
std::shared_ptr<const Source> checked_source(Source source);

/// The tokens of a checked source. The last one is `end`.
std::vector<Token> tokenize(const std::shared_ptr<const Source>& source);

/// Whether the text would be read as one word that is not a keyword.
bool is_identifier(std::string_view text);

}  // namespace gramarye::gram
