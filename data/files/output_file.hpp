// Files out. A regular file is drafted and then put in place, so that whatever goes wrong it is
// either as it was or whole; it keeps its mode, group and access list. Anything else is written
// through, after what it already has.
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
  /// Without a commit, the draft is dropped.
  ~OutputFile() override;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// It goes bad when a write fails, and `commit` then says why.
  std::ostream& stream() { return stream_; }
  /// With a suffix, a draft is put beside its file and not in its place.
  void commit(std::string_view suffix = {});

 private:
  void open_draft();
  int overflow(int letter) override;
  int sync() override;

  std::string name_;
  Destination destination_;
  /// A name beside the file. Where the system allows, the draft has it only once it is whole.
  std::string draft_;
  bool unnamed_ = false;
  int descriptor_ = -1;
  int fault_ = 0;
  std::array<char, std::size_t{1} << 15U> buffer_{};
  std::ostream stream_{this};
};

/// Throws InputError if an OutputFile could not start. It neither waits for a FIFO nor wakes its
/// reader.
Destination check_writable(const std::string& name);

/// All of an OutputFile at once.
void write_atomically(const std::string& name, std::string_view text);

}  // namespace gramarye
