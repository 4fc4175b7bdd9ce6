#include "program.hpp"

#include <fcntl.h>
#include <spawn.h>

namespace gramarye::test {

Program::Program(Words words, const std::string& input, const std::string& out,
                 const Words& launcher) {
  words.insert(words.begin(), GRAMARYE_PROGRAM);
  words.insert(words.begin(), launcher.begin(), launcher.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  const auto open_as = [&](int stream, const std::string& path, int mode) {
    posix_spawn_file_actions_addopen(&files, stream, path.c_str(), mode, 0);
  };
  open_as(STDIN_FILENO, scratch_.write("in", input), O_RDONLY);
  open_as(STDOUT_FILENO, out.empty() ? scratch_.write("out", "") : out, O_WRONLY);
  open_as(STDERR_FILENO, scratch_.write("err", ""), O_WRONLY);
  // Tests that were started in the background would otherwise pass on a deafness to Ctrl-C.
  posix_spawnattr_t signals;
  posix_spawnattr_init(&signals);
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  posix_spawnattr_setsigdefault(&signals, &interrupt);
  posix_spawnattr_setflags(&signals, POSIX_SPAWN_SETSIGDEF);
  const int fault = posix_spawn(&process_, argv[0], &files, &signals, argv.data(), environ);
  posix_spawnattr_destroy(&signals);
  posix_spawn_file_actions_destroy(&files);
  if (fault != 0) throw std::runtime_error("cannot start " + words[0]);
}

void Program::cap(decltype(RLIMIT_AS) resource, rlim_t most) const {
  const rlimit limit{most, most};
  prlimit(process_, resource, &limit, nullptr);
}

void Program::await_work() const {
  for (bool ready = false; !ready; usleep(20'000)) {
    std::ifstream status("/proc/" + std::to_string(process_) + "/status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:\tZ")) return;
      if (!line.starts_with("SigCgt:")) continue;
      ready = (std::stoull(line.substr(7), nullptr, 16) >> (SIGINT - 1) & 1U) != 0;
    }
  }
}

void Program::interrupt() const {
  await_work();
  kill(process_, SIGINT);
  usleep(2000);
  kill(process_, SIGINT);
}

Finished Program::wait() const {
  int status = 0;
  waitpid(process_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), scratch_.read("out"),
          scratch_.read("err")};
}

Finished run(Words words, const std::string& input) {
  return Program(std::move(words), input).wait();
}

Json run_json(Words words, const std::string& input) {
  words.emplace_back("--json");
  const Finished finished = run(std::move(words), input);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return Json::parse(finished.out);
}

bool warns(const Json& result, std::string_view part) {
  return contains(result.at("warnings").dump(), part);
}

const Json& parameter(const Json& fit, const std::string& name) {
  for (const Json& each : fit.at("parameters")) {
    if (each.at("name") == name) return each;
  }
  throw std::runtime_error("no parameter " + name);
}

double value(const Json& fit, const std::string& name) { return parameter(fit, name).at("value"); }

std::vector<double> probabilities(const Json& result) {
  std::vector<double> values;
  for (const Json& prediction : result.at("predictions"))
    values.push_back(prediction.at("probability"));
  return values;
}

}  // namespace gramarye::test
