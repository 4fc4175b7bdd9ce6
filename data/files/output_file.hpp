// Writes files. A regular file is written to a temporary one and then renamed, so that whatever
// goes wrong it is either as it was or whole; it keeps its mode, group and access list. A FIFO or a
// stream is appended to directly.
#pragma once

#include <array>
#include <ostream>
#include <string>
#include <string_view>

#include "data/files/destination.hpp"

namespace gramarye {

/// Faults are std::system_errors. Opening a FIFO waits for its reader.
class OutputFile final : private std::streambuf {
 public:
  explicit OutputFile(std::string name);
  /// Without a commit, the temporary file is dropped.
  ~OutputFile() override;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// It goes bad when a write fails, and `commit` then says why.
  std::ostream& stream() { return stream_; }
  /// With a suffix, the output goes to the file's name plus that suffix, and the file stays as it
  /// was.
  void commit(std::string_view suffix = {});

 private:
  void open_temporary();
  int overflow(int letter) override;
  int sync() override;

  std::string name_;
  Destination destination_;
  /// The temporary file's name, in the same folder. Where the system allows, it gets that name only
  /// once it is whole.
  std::string temporary_;
  bool unnamed_ = false;
  int descriptor_ = -1;
  int fault_ = 0;
  std::array<char, std::size_t{1} << 15U> buffer_{};
  std::ostream stream_{this};
};

/// Throws InputError if an OutputFile could not start. It neither waits for a FIFO nor wakes its
/// reader.
Destination check_writable(const std::string& name);

/// Opens, writes and commits an OutputFile.
void write_atomically(const std::string& name, std::string_view text);

}  // namespace gramarye
