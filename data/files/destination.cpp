// Links are followed one at a time. Following them all at once would fail on one that dangles, and
// would pass through /proc/self/fd to the file behind it, which must not be replaced.
#include "data/files/destination.hpp"

#include <cerrno>
#include <charconv>
#include <system_error>

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace gramarye {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

bool is_in_proc(const fs::path& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

std::optional<int> descriptor_named(const fs::path& link) {
  std::error_code absent;
  if (link.parent_path() != fs::canonical("/proc/self/fd", absent)) return std::nullopt;
  const std::string digits = link.filename();
  int descriptor = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), descriptor);
  return descriptor;
}

std::optional<int> descriptor_redirected_to(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open{};
    if (fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return std::nullopt;
}

}  // namespace

Destination destination_of(const std::string& name) {
  using enum Destination::Kind;
  if (name.empty() || name.find('\0') != std::string::npos) fail_to_write(name, EINVAL);
  fs::path path = name;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code fault;
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", fault);
    if (fault) fail_to_write(name, fault.value());
    path = folder / path.filename();
    struct stat facts{};
    if (lstat(path.c_str(), &facts) != 0) {
      if (errno != ENOENT || is_in_proc(folder)) fail_to_write(name, errno);
      return {file, path};
    }
    if (S_ISFIFO(facts.st_mode)) return {fifo, path};
    if (S_ISCHR(facts.st_mode)) return {stream, path};
    if (S_ISREG(facts.st_mode)) {
      const std::optional<int> descriptor = descriptor_redirected_to(facts);
      return {descriptor ? stream : file, path, descriptor};
    }
    if (!S_ISLNK(facts.st_mode)) fail_to_write(name, S_ISDIR(facts.st_mode) ? EISDIR : ENOTSUP);
    if (is_in_proc(folder)) return {stream, path, descriptor_named(path)};
    path = folder / fs::read_symlink(path);
  }
  fail_to_write(name, ELOOP);
}

bool is_stream(const std::string& name) {
  try {
    return destination_of(name).kind != Destination::Kind::file;
  } catch (const std::system_error&) {
    return false;
  }
}

void fail_to_write(const std::string& name, int fault) {
  throw std::system_error(fault, std::generic_category(), "cannot write " + name);
}

}  // namespace gramarye
