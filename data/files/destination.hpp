// Where an output's name leads, once its symbolic links have been followed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gramarye {

struct Destination {
  enum class Kind {
    /// A regular file, or nothing yet. Only this can be replaced.
    file,
    /// Its reader leaves when the first writer does, so it takes one output.
    fifo,
    /// A device such as a terminal, or something that a process already has open.
    stream
  };

  Kind kind = Kind::file;
  /// Absolute, and the same for every name that leads here.
  std::filesystem::path path;
  /// Set for /dev/stdout, /dev/fd/3 and the like, and for the file that standard output or standard
  /// error is redirected to.
  std::optional<int> descriptor;
};

/// Throws std::system_error if nothing could ever be written there.
Destination destination_of(const std::string& name);

/// Whether the name leads to a FIFO or a stream. It does not throw.
bool is_stream(const std::string& name);

/// Throws the std::system_error of this `errno`.
[[noreturn]] void fail_to_write(const std::string& name, int fault);

}  // namespace gramarye
