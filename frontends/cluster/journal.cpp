#include "frontends/cluster/journal.hpp"

#include <charconv>
#include <filesystem>
#include <limits>
#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

#include "data/files/files.hpp"
#include "data/files/output_file.hpp"
#include "grammar/error.hpp"

namespace gramarye {
namespace {

constexpr std::string_view kMagic = "gramarye checkpoint ";
constexpr std::string_view kFirstLine = "gramarye checkpoint 2\n";
/// Below this size, a file is not worth compacting.
constexpr std::size_t kSmallFile = 1 << 20;

std::string head_of(std::string_view body) {
  return fmt::format("{} {:016x}\n", body.size(), XXH3_64bits(body.data(), body.size()));
}

std::string encode_record(const std::string& key, const std::string& bytes) {
  const std::string body = key + '\n' + bytes;
  return head_of(body) + body + '\n';
}

/// Returns the size of what it replaces.
std::size_t replace(JournalRecords& records, const std::string& key, std::string bytes) {
  const auto first = records.lower_bound(key + '/');
  const auto last = records.lower_bound(key + static_cast<char>('/' + 1));
  std::size_t freed = 0;
  for (auto below = first; below != last; ++below) freed += below->second.size();
  records.erase(first, last);
  return freed + std::exchange(records[key], std::move(bytes)).size();
}

}  // namespace

std::string encode_journal(const JournalRecords& records) {
  std::string text(kFirstLine);
  // What describes the run comes first, so that a file which is cut short still says whose it is.
  for (const bool work : {false, true}) {
    for (const auto& record : records) {
      if (is_work(record) == work) text += encode_record(record.first, record.second);
    }
  }
  return text;
}

JournalRecords decode_journal(std::string_view bytes, const std::string& name) {
  if (bytes.empty()) return {};
  if (!bytes.starts_with(kMagic)) {
    throw InputError(fmt::format("{} is not a checkpoint, and will not be overwritten", name),
                     "give --checkpoint another file");
  }
  if (!bytes.starts_with(kFirstLine)) {
    throw InputError(fmt::format("{} is a checkpoint from another version of gramarye", name),
                     "finish the run with that version, or delete the file to start again");
  }
  JournalRecords records;
  for (bytes.remove_prefix(kFirstLine.size());;) {
    const std::size_t start = bytes.find('\n') + 1;
    const std::string_view head = bytes.substr(0, start);
    std::size_t size = 0;
    std::from_chars(head.data(), head.data() + head.size(), size);
    if (start == 0 || size >= bytes.size() - start) return records;
    const std::string_view body = bytes.substr(start, size);
    if (head != head_of(body)) return records;
    const std::size_t end = body.find('\n');
    replace(records, std::string(body.substr(0, end)), std::string(body.substr(end + 1)));
    bytes.remove_prefix(start + size + 1);
  }
}

JournalRecords read_journal(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) return {};
  return decode_journal(InputFile(path, std::numeric_limits<std::size_t>::max()).rest(), path);
}

Journal::Journal(std::string path, JournalRecords records)
    : path_(std::move(path)), records_(std::move(records)) {
  for (const auto& record : records_) live_bytes_ += record.second.size();
}

void Journal::put(const std::string& key, std::string bytes) {
  const std::string record = encode_record(key, bytes);
  const std::lock_guard lock(mutex_);
  live_bytes_ += bytes.size();
  live_bytes_ -= replace(records_, key, std::move(bytes));
  try {
    write(record);
    failure_.reset();
  } catch (const std::runtime_error& error) {
    file_.reset();
    failure_ = error.what();
  }
}

void Journal::write(std::string_view record) {
  constexpr std::size_t kRecordHead = 64;
  file_bytes_ += record.size();
  if (file_ && file_bytes_ < kSmallFile + 2 * (live_bytes_ + kRecordHead * records_.size())) {
    if (std::fwrite(record.data(), 1, record.size(), file_.get()) != record.size() ||
        std::fflush(file_.get()) != 0) {
      fail_to_write(path_, errno);
    }
    return;
  }
  const std::string text = encode_journal(records_);
  write_atomically(path_, text);
  file_bytes_ = text.size();
  file_.reset(std::fopen(path_.c_str(), "ab"));
}

std::optional<std::string> Journal::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace gramarye
