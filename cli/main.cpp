// The program's whole job: the two streams and Ctrl-C to a Host, and faults to exit codes.
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <iostream>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/ranks.hpp"
#include "io/grid.hpp"

namespace gramarye {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

void complain(std::string_view prefix, std::string_view message) {
  std::cerr << prefix << printable(message, true) << '\n';
}

void run(std::span<const std::string> words) {
  Console console;
  const auto tell = [&](std::string_view kind, std::string_view message) {
    console.wipe();
    complain(std::string(kind) + ": ", message);
  };
  Host host{.plugin_folders = plugin_folders_for("/proc/self/exe"),
            .monitor = console.monitor(),
            .finished = [&] { console.wipe(); },
            .tell = tell,
            .out = &std::cout};
  std::error_code unknown;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe", unknown);
  execute_on_ranks(words, std::move(host),
                   program.parent_path().parent_path() / "lib/gramarye/mpi.so");
}

}  // namespace
}  // namespace gramarye

int main(int argc, char** argv) {
  using namespace gramarye;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const InputError& error) {
    complain("", error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << "gramarye: out of memory\n";
    return kFailed;
  } catch (const std::exception& error) {
    complain("gramarye: ", error.what());
    return kFailed;
  }
  if (!std::cout.flush()) {
    // A reader such as `head` that has had enough is no news to anyone.
    if (errno != EPIPE) std::cerr << "gramarye: cannot write to standard output\n";
    return kFailed;
  }
  return Console::interrupted() ? kInterrupted : 0;
}
