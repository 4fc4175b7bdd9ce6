// Each target takes any bytes and either succeeds or meets an InputError, which it swallows. Any
// other exception, and any broken promise, escapes. They are plain functions so that the ordinary
// tests can replay their seeds.
#pragma once

#include <string_view>

namespace gramarye::fuzz {

/// These return whether the input was accepted.
bool try_grammar(std::string_view bytes);
bool try_table(std::string_view bytes);
bool try_run(std::string_view bytes);

}  // namespace gramarye::fuzz
