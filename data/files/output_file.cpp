#include "data/files/output_file.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace gramarye {
namespace {

/// Gives an `errno`, or zero. SIGPIPE is held back, since it would end a program that only uses the
/// library.
int write_all(int descriptor, std::string_view bytes) {
  sigset_t broken_pipe{};
  sigset_t usual{};
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
  int fault = 0;
  while (!bytes.empty() && fault == 0) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) fault = errno;
  }
  const timespec no_wait{};
  if (fault == EPIPE) sigtimedwait(&broken_pipe, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return fault;
}

void copy_permissions(const char* from, int to) {
  struct stat old{};
  if (stat(from, &old) != 0) return;
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from, kAccessList, list.data(), list.size());
  size > 0 ? fsetxattr(to, kAccessList, list.data(), size, 0) : fremovexattr(to, kAccessList);
  mode_t mode = old.st_mode & ACCESSPERMS;
  // Only root can keep another's ownership, and only a member can keep a group. What the old group
  // was allowed must not pass to a new one.
  if (fchown(to, old.st_uid, old.st_gid) != 0 && fchown(to, -1, old.st_gid) != 0) {
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3U;
  }
  fchmod(to, mode);
}

}  // namespace

OutputFile::OutputFile(std::string name)
    : name_(std::move(name)), destination_(destination_of(name_)) {
  if (destination_.kind == Destination::Kind::file) {
    open_temporary();
  } else if (destination_.descriptor) {
    // A duplicate descriptor shares its offset with whatever else writes there.
    descriptor_ = fcntl(*destination_.descriptor, F_DUPFD_CLOEXEC, 0);
  } else {
    descriptor_ = open(destination_.path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
  }
  if (descriptor_ < 0) fail_to_write(name_, errno);
  setp(buffer_.data(), buffer_.data() + buffer_.size());
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

// The temporary file is in the target's own folder, so that renaming it cannot cross file systems.
// If it can be opened with no name, it leaves nothing behind when the process is killed.
void OutputFile::open_temporary() {
  const char* target = destination_.path.c_str();
  if (access(target, W_OK) != 0 && errno != ENOENT) fail_to_write(name_, errno);
  const mode_t mode = access(target, F_OK) == 0 ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  const std::filesystem::path folder = destination_.path.parent_path();
  std::random_device random;
  temporary_ = folder / fmt::format(".gramarye-{:08x}{:08x}.tmp", random(), random());
  if (access("/proc/self/fd", F_OK) == 0) {
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  }
  unnamed_ = descriptor_ >= 0;
  if (!unnamed_)
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

int OutputFile::overflow(int letter) {
  if (sync() != 0) return traits_type::eof();
  return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
}

int OutputFile::sync() {
  if (fault_ == 0) fault_ = write_all(descriptor_, {pbase(), pptr()});
  setp(pbase(), epptr());
  return fault_ == 0 ? 0 : -1;
}

void OutputFile::commit(std::string_view suffix) {
  if (sync() != 0) fail_to_write(name_, fault_);
  if (temporary_.empty()) return;
  copy_permissions(destination_.path.c_str(), descriptor_);
  const std::string open_file = fmt::format("/proc/self/fd/{}", descriptor_);
  const std::string target = destination_.path.string().append(suffix);
  if (fsync(descriptor_) != 0 ||
      (unnamed_ &&
       linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) ||
      std::rename(temporary_.c_str(), target.c_str()) != 0) {
    fail_to_write(name_, errno);
  }
}

Destination check_writable(const std::string& name) {
  try {
    Destination destination = destination_of(name);
    if (destination.kind == Destination::Kind::file) {
      const OutputFile trial(name);
    } else if (destination.descriptor) {
      const int mode = fcntl(*destination.descriptor, F_GETFL) & O_ACCMODE;
      if (mode == O_RDONLY) fail_to_write(name, EBADF);
    } else if (access(destination.path.c_str(), W_OK) != 0) {
      fail_to_write(name, errno);
    }
    return destination;
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

void write_atomically(const std::string& name, std::string_view text) {
  OutputFile file(name);
  file.stream() << text;
  file.commit();
}

}  // namespace gramarye
