// UTF-8 text, a character at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gramarye {

inline bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

struct Character {
  /// Beyond Unicode's range if the bytes are not UTF-8.
  std::uint32_t code;
  std::string_view bytes;

  [[nodiscard]] bool valid() const { return code <= 0x10FFFF; }
};

/// Removes the first character of a text that is not empty.
Character take_character(std::string_view& text);

/// For a message: text over 60 bytes is cut between two characters, and ends in "...".
std::string abbreviate(std::string_view text);

/// Lower case for ASCII letters; other characters are left alone.
std::string fold_case(std::string_view text);

}  // namespace gramarye
