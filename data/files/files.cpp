#include "data/files/files.hpp"

#include <cerrno>
#include <new>
#include <system_error>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "grammar/error.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

int leave_open(std::FILE* /*file*/) { return 0; }

void check_size(const std::string& name, std::size_t bytes, std::size_t most) {
  if (bytes <= most) return;
  throw InputError(fmt::format("{}: the file is over the limit of {} MB", name, most >> 20U));
}

}  // namespace

InputFile::InputFile(const std::string& path, std::size_t most_bytes, Gzip gzip)
    : name_(path == "-" ? "<stdin>" : path),
      most_bytes_(most_bytes),
      file_(stdin, leave_open),
      unpacker_(nullptr, gzclose) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!file_) throw InputError(fmt::format("cannot read {}: {}", name_, last_error()));
  struct stat facts{};
  if (fstat(fileno(file_.get()), &facts) == 0) check_size(name_, facts.st_size, most_bytes_);
  if (gzip == Gzip::keep) return;
  unpacker_.reset(gzdopen(dup(fileno(file_.get())), "rb"));
  if (!unpacker_) throw InputError(fmt::format("cannot read {}: {}", name_, last_error()));
}

std::size_t InputFile::read(char* bytes, unsigned most) {
  int fault = Z_OK;
  std::size_t count = 0;
  if (unpacker_) {
    count = gzfread(bytes, 1, most, unpacker_.get());
    gzerror(unpacker_.get(), &fault);
  } else {
    count = std::fread(bytes, 1, most, file_.get());
    if (std::ferror(file_.get()) != 0) fault = Z_ERRNO;
  }
  if (fault == Z_OK) return count;
  if (fault == Z_MEM_ERROR) throw std::bad_alloc();
  throw InputError(
      fmt::format("cannot read {}: {}", name_,
                  fault == Z_ERRNO ? last_error() : "its gzip data are damaged or cut short"));
}

bool InputFile::append_block(std::string& bytes) {
  constexpr unsigned kBlock = 1 << 18;
  const std::size_t before = bytes.size();
  bytes.resize(before + kBlock);
  const std::size_t count = read(bytes.data() + before, kBlock);
  bytes.resize(before + count);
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
    throw InputError(fmt::format("{}: `{}` is not a known encoding", option::kEncoding, encoding),
                     "common ones are windows-1252, latin1 and utf-16; `iconv -l` lists all");
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  constexpr auto kFailed = static_cast<std::size_t>(-1);
  // The second call flushes a last letter that was held back in case an accent followed.
  if (iconv(converter, &in, &unread, &out, &room) == kFailed ||
      iconv(converter, nullptr, nullptr, &out, &room) == kFailed) {
    throw InputError(
        fmt::format("{}: byte {} is not {} text", name, bytes.size() - unread + 1, encoding),
        fmt::format("check {}", option::kEncoding));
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

}  // namespace gramarye
