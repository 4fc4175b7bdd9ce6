#include "io/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

/// A new file beside its target, so that renaming it cannot cross file systems.
class Scratch {
 public:
  explicit Scratch(const std::string& path) : name_(path) {
    std::error_code fault;
    target_ = fs::weakly_canonical(path, fault);
    if (fault) throw InputError(fmt::format("cannot write {}: {}", path, fault.message()));
    if (fs::exists(target_, fault) &&
        (!fs::is_regular_file(target_, fault) || access(target_.c_str(), W_OK) != 0)) {
      throw InputError(fmt::format("cannot write {}: it is not a writable, regular file", path));
    }
    path_ = fmt::format("{}.{}.tmp", target_.string(), getpid());
    // One of this name was left by a process that was killed.
    std::remove(path_.c_str());
    file_ = std::fopen(path_.c_str(), "wx");
    if (file_ == nullptr)
      throw InputError(
          fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
    // A private file stays private.
    struct stat old{};
    if (stat(target_.c_str(), &old) == 0) fchmod(fileno(file_), old.st_mode & ACCESSPERMS);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::fclose(file_);
    std::remove(path_.c_str());
  }

  void commit(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0 ||
        fsync(fileno(file_)) != 0 || std::rename(path_.c_str(), target_.c_str()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
    }
  }

 private:
  std::string name_;
  fs::path target_;
  std::string path_;
  std::FILE* file_ = nullptr;
};

}  // namespace

void check_writable(const std::string& path) { const Scratch trial(path); }

void write_atomically(const std::string& path, std::string_view text) {
  Scratch(path).commit(text);
}

}  // namespace gramarye
