// The file behind a checkpoint: a line that names the format, then records, each a line
// "SIZE CHECKSUM" followed by that many bytes of "KEY\nVALUE". Records are appended, so a kill or a
// full disk can tear only the last, and keeping a piece costs only its own size. When most of the
// file is out of date it is written afresh, atomically.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace gramarye {

/// A record replaces any earlier one with its key, and all with keys below it, as "/1/4" is below
/// "/1".
using JournalRecords = std::map<std::string, std::string>;

/// Whether a record holds results or state. The other records describe the run.
inline bool is_work(const JournalRecords::value_type& record) {
  return record.first.starts_with('/');
}

std::string encode_journal(const JournalRecords& records);
/// The records before the first damaged one. Throws InputError, which speaks of `name`, if the
/// bytes are neither empty nor a checkpoint of this format.
JournalRecords decode_journal(std::string_view bytes, const std::string& name);
/// None if there is no such file.
JournalRecords read_journal(const std::string& path);

/// Safe on any thread.
class Journal {
 public:
  /// Whatever is at `path` stays as it is until the first `put`.
  Journal(std::string path, JournalRecords records);

  /// It does not throw if it cannot write, since the run can go on. The next call tries again.
  void put(const std::string& key, std::string bytes);
  /// Why the latest `put` could not write, if it could not.
  [[nodiscard]] std::optional<std::string> failure() const;

 private:
  void write(std::string_view record);

  mutable std::mutex mutex_;
  std::string path_;
  JournalRecords records_;
  /// Open only while it ends in a whole record.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::size_t file_bytes_ = 0;
  std::size_t live_bytes_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace gramarye
