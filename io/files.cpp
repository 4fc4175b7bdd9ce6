#include "io/files.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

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
    if (file_ == nullptr) throw InputError(fmt::format("cannot write {}: {}", path, last_error()));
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

int leave_open(std::FILE* /*file*/) { return 0; }

void check_size(const std::string& name, std::size_t bytes, std::size_t most) {
  if (bytes <= most) return;
  throw InputError(fmt::format("{}: the file is over the limit of {} MB", name, most >> 20U));
}

}  // namespace

InputFile::InputFile(const std::string& path, std::size_t most_bytes)
    : name_(path == "-" ? "<stdin>" : path), most_bytes_(most_bytes), file_(stdin, leave_open) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!file_) throw InputError(fmt::format("cannot read {}: {}", name_, last_error()));
  struct stat facts{};
  if (fstat(fileno(file_.get()), &facts) == 0) check_size(name_, facts.st_size, most_bytes_);
}

bool InputFile::append_block(std::string& bytes) {
  constexpr std::size_t kBlock = 1 << 18;
  const std::size_t before = bytes.size();
  bytes.resize(before + kBlock);
  const std::size_t count = std::fread(bytes.data() + before, 1, kBlock, file_.get());
  bytes.resize(before + count);
  if (std::ferror(file_.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", name_, last_error()));
  }
  bytes_ += count;
  check_size(name_, bytes_, most_bytes_);
  return count > 0;
}

std::string InputFile::rest() {
  std::string bytes;
  while (append_block(bytes)) {
  }
  return bytes;
}

std::string to_utf8(std::string bytes, const std::string& encoding, const std::string& name) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format("--encoding: `{}` is not a known encoding", encoding),
                     "common ones are windows-1252, latin1 and utf-16; `iconv -l` lists all");
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter, &in, &unread, &out, &room) == static_cast<std::size_t>(-1)) {
    throw InputError(
        fmt::format("{}: byte {} is not {} text", name, bytes.size() - unread + 1, encoding),
        "check --encoding");
  }
  text.resize(text.size() - room);
  return text;
}

std::size_t find_invalid_text(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end();) {
    const auto at = static_cast<std::size_t>(next - text.begin());
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (point == 0 || point == utf::illegal || point == utf::incomplete) return at;
  }
  return std::string_view::npos;
}

void check_writable(const std::string& path) { const Scratch trial(path); }

void write_atomically(const std::string& path, std::string_view text) {
  Scratch(path).commit(text);
}

}  // namespace gramarye
