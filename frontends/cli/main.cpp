// The program's whole job: the two streams and Ctrl-C to a Host, and faults to exit codes.
#include <csignal>
#include <filesystem>
#include <iostream>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "frontends/cli/command.hpp"
#include "frontends/cli/console.hpp"
#include "frontends/cli/ranks.hpp"
#include "jobs/results/text/grid.hpp"

namespace gramarye {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
/// Only where a process cannot die of its own signal, as the first in a container cannot.
constexpr int kInterrupted = 130;

void complain(std::string_view prefix, std::string_view message) {
  std::cerr << prefix << printable(message, true) << '\n';
}

void run(std::span<const std::string> words) {
  Console console;
  Host host{.plugin_folders = plugin_folders_for("/proc/self/exe"),
            .monitor = console.monitor(),
            .finished = [&] { console.work_is_over(); },
            .out = &std::cout,
            .out_is_terminal = isatty(STDOUT_FILENO) != 0};
  host.tell = [&](std::string_view kind, std::string_view message) {
    console.wipe();
    complain(std::string(kind) + ": ", message);
  };
  std::error_code unknown;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe", unknown);
  execute_on_ranks(words, std::move(host),
                   program.parent_path().parent_path() / "lib/gramarye/mpi.so");
}

/// A file that is opened later must not take the number of a closed stream, and so get its text.
void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_RDONLY);
  }
}

bool reader_has_gone() {
  pollfd out{.fd = STDOUT_FILENO};
  return poll(&out, 1, 0) > 0 && (out.revents & (POLLERR | POLLHUP)) != 0;
}

int exit_status_of(std::span<const std::string> words) {
  try {
    run(words);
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
  if (std::cout.flush()) return 0;
  // A reader such as `head` that has had enough is no news to anyone.
  if (!reader_has_gone()) std::cerr << "gramarye: cannot write to standard output\n";
  return kFailed;
}

}  // namespace
}  // namespace gramarye

int main(int argc, char** argv) {
  using namespace gramarye;
  std::signal(SIGPIPE, SIG_IGN);
  reserve_closed_streams();
  const int status = exit_status_of(std::vector<std::string>(argv + 1, argv + argc));
  if (!Console::interrupted()) return status;
  Console::die_of_interrupt();
  return kInterrupted;
}
