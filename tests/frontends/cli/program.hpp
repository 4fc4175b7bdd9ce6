// Runs the built program as a user would, with no shell in between.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scratch.hpp"

namespace gramarye::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Finished {
  /// The exit status, or minus the signal that killed it.
  int status = 0;
  std::string out;
  std::string err;
};

class Program {
 public:
  /// Standard output goes to the file `out` if one is named. A `launcher` comes before the program.
  explicit Program(Words words, const std::string& input = "", const std::string& out = "",
                   const Words& launcher = {});

  /// Limits count from the program's start, so it does not matter that this comes a moment later.
  void cap(decltype(RLIMIT_AS) resource, rlim_t most) const;
  /// Waits until the program has its handler of Ctrl-C in place, which is when a run starts.
  void await_work() const;
  /// Ctrl-C comes twice in quick succession, as it does from `timeout`.
  void interrupt() const;
  [[nodiscard]] pid_t process() const { return process_; }
  [[nodiscard]] Finished wait() const;

 private:
  Scratch scratch_;
  pid_t process_ = 0;
};

Finished run(Words words, const std::string& input = "");
/// Adds --json, and requires success.
Json run_json(Words words, const std::string& input = "");

inline std::string source_file(const std::string& path) { return GRAMARYE_SOURCE_DIR "/" + path; }

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool warns(const Json& result, std::string_view part);
const Json& parameter(const Json& fit, const std::string& name);
double value(const Json& fit, const std::string& name);
/// The predicted probability of each row.
std::vector<double> probabilities(const Json& result);

}  // namespace gramarye::test
