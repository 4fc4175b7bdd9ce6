// Whole files out.
#pragma once

#include <string>
#include <string_view>

namespace gramarye {

/// Throws InputError if `write_atomically` could not start.
void check_writable(const std::string& path);

/// Whatever goes wrong, the file is either as it was or whole.
void write_atomically(const std::string& path, std::string_view text);

}  // namespace gramarye
