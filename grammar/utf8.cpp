#include "grammar/utf8.hpp"

#include <boost/locale/utf.hpp>

namespace gramarye {

Character take_character(std::string_view& text) {
  const char* next = text.data();
  const auto code = boost::locale::utf::utf_traits<char>::decode(next, text.data() + text.size());
  const std::string_view bytes = text.substr(0, next - text.data());
  text.remove_prefix(bytes.size());
  return {code, bytes};
}

std::string abbreviate(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + "...";
}

std::string fold_case(std::string_view text) {
  std::string folded(text);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return folded;
}

}  // namespace gramarye
