// A made-up table's vocabulary, and shorthand for loading grammars against it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "grammar/formula.hpp"

namespace gramarye::test {

using Files = std::map<std::string, std::string>;
using Strings = std::vector<std::string>;

/// Columns f1 to f4 (0/1), color and shape (text), size and n (integers), big (Boolean), and the
/// numeric "petal length (cm)" and flat, which has no thresholds. There are scenes.
Vocabulary made_up_vocabulary();
/// Only f1 to f4.
Vocabulary binary_vocabulary();

std::string read_project_file(const std::string& path);
std::string preset(const std::string& name);
/// Reads `text` as g.gram, which may include `files`.
Document read(const std::string& text, const Files& files = {});
Expansion load(const std::string& text, const Vocabulary& vocabulary = made_up_vocabulary());
/// The productions, printed and joined by "; ".
std::string listing(const Grammar& grammar);
/// The message of the InputError that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);
void check_mentions(const std::string& message, const Strings& parts);
std::string repeat(const std::string& text, std::size_t times);

}  // namespace gramarye::test
