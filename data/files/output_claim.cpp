#include "data/files/output_claim.hpp"

#include <chrono>
#include <random>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include "data/files/destination.hpp"
#include "grammar/error.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

std::optional<fs::file_time_type> time_written(const fs::path& file) {
  std::error_code absent;
  const fs::file_time_type time = fs::last_write_time(file, absent);
  return absent ? std::nullopt : std::optional(time);
}

void unlock(int folder) {
  struct flock all{.l_type = F_UNLCK};
  fcntl(folder, F_OFD_SETLK, &all);
}

/// A folder takes only shared locks, so each claimant locks first and then looks for another's. Two
/// that collide both unlock, and try again at different moments.
bool lock_alone(int folder, off_t byte) {
  constexpr int kTries = 5;
  for (int tried = 0; tried < kTries; ++tried) {
    struct flock own{.l_type = F_RDLCK, .l_start = byte, .l_len = 1};
    struct flock other{.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    // Where there are no locks, the run goes ahead without one.
    if (fcntl(folder, F_OFD_SETLK, &own) != 0 || fcntl(folder, F_OFD_GETLK, &other) != 0 ||
        other.l_type == F_UNLCK) {
      return true;
    }
    unlock(folder);
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 20'000));
  }
  return false;
}

}  // namespace

OutputClaim::OutputClaim(std::string name) : name_(std::move(name)) {
  const Destination destination = destination_of(name_);
  if (destination.kind == Destination::Kind::stream) return;
  if (destination.kind == Destination::Kind::file) file_ = destination.path;
  written_ = time_written(file_);
  folder_ = open(destination.path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::string file = destination.path.filename();
  if (lock_alone(folder_, static_cast<off_t>(XXH3_64bits(file.data(), file.size()) >> 2U))) return;
  close(folder_);
  throw InputError(fmt::format("{} is in use by another run", name_),
                   "wait for that run to end, or name another file");
}

OutputClaim::~OutputClaim() {
  if (folder_ < 0) return;
  // Closing is not enough if the process has forked since.
  unlock(folder_);
  close(folder_);
}

bool OutputClaim::written_since() const {
  const std::optional<fs::file_time_type> written = time_written(file_);
  return written && written != written_;
}

}  // namespace gramarye
