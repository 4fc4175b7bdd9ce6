// Reads files, and checks or converts their encoding.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace gramarye {

/// Whether a gzip file is decompressed. Any other file is read as it is.
enum class Gzip { keep, unpack };

/// Reads a file, or standard input for "-", a block at a time. Faults are InputErrors.
class InputFile {
 public:
  /// The limit holds for the unpacked bytes too.
  InputFile(const std::string& path, std::size_t most_bytes, Gzip gzip = Gzip::keep);

  /// Appends the next block; false at the end.
  bool append_block(std::string& bytes);
  std::string rest();
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::size_t read(char* bytes, unsigned most);

  std::string name_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> unpacker_;
};

/// `name` is the file's, for messages.
std::string to_utf8(std::string bytes, const std::string& encoding, const std::string& name);

/// The offset of the first byte that is NUL or not UTF-8, or npos.
std::size_t find_invalid_text(std::string_view text);

}  // namespace gramarye
