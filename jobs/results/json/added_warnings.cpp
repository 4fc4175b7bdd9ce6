#include "jobs/results/json/added_warnings.hpp"

#include <algorithm>

#include "jobs/results/json/json_parts.hpp"

namespace gramarye {
namespace {

/// ObjectWriter starts a line with each key of a result, and indents nothing else by two spaces.
constexpr std::string_view kKey = "  \"warnings\": ";

std::string dumped(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string with_warnings(const std::string& line, const std::vector<std::string>& warnings) {
  const std::size_t end = line.find_last_not_of(",\n") + 1;
  const Json own = Json::parse(line.substr(kKey.size(), end - kKey.size()), nullptr, false);
  // A saved document may have been laid out afresh by another program.
  if (!own.is_array()) return line;
  // By way of text, so that broken UTF-8 is mended in both lists alike.
  Json all = Json::parse(dumped(warnings));
  for (const Json& warning : own) {
    if (std::find(all.begin(), all.end(), warning) == all.end()) all.push_back(warning);
  }
  return std::string(kKey) + dumped(all) + line.substr(end);
}

class LineFilter final : public std::streambuf {
 public:
  LineFilter(std::ostream& out, const std::function<std::vector<std::string>()>& warnings)
      : out_(out), warnings_(warnings) {}

  void pass_line() {
    out_ << (line_.starts_with(kKey) ? with_warnings(line_, warnings_()) : line_);
    line_.clear();
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    for (std::string_view rest(bytes, count); !rest.empty();) {
      const std::size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
      line_ += rest.substr(0, size);
      rest.remove_prefix(size);
      if (line_.back() == '\n') pass_line();
    }
    return out_ ? count : 0;
  }

  int overflow(int letter) override {
    const char byte = traits_type::to_char_type(letter);
    return xsputn(&byte, 1) == 1 ? letter : traits_type::eof();
  }

  std::ostream& out_;
  const std::function<std::vector<std::string>()>& warnings_;
  std::string line_;
};

}  // namespace

void write_with_warnings(std::ostream& out, const std::function<void(std::ostream&)>& write,
                         const std::function<std::vector<std::string>()>& warnings) {
  LineFilter filter(out, warnings);
  std::ostream filtered(&filter);
  filtered.exceptions(out.exceptions());
  write(filtered);
  filter.pass_line();
  if (!filtered) out.setstate(std::ios::badbit);
}

}  // namespace gramarye
