#include "frontends/cli/ranks.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "frontends/cli/arguments.hpp"
#include "frontends/cluster/launch.hpp"

namespace gramarye {
namespace {

void refuse_streams(const Command& command) {
  for (const std::string& input : command.inputs()) {
    std::error_code absent;
    if (input != "-" && !std::filesystem::is_other(input, absent)) continue;
    throw InputError(fmt::format("every rank must read the input, but only one can read {}",
                                 input == "-" ? "standard input" : input),
                     "save it in a file that all ranks can see");
  }
}

void take_part(std::span<const std::string> words, Host& host, Cluster& cluster) {
  const std::uint32_t threads = threads_of_rank(cluster);
  const std::unique_ptr<Invocation> call = parse_arguments(words, host.out);
  if (!call || (!call->info.job && !host.leads)) return;
  if (call->info.job) {
    refuse_streams(*call->command);
    host.cluster = &cluster;
    host.monitor.interrupted = [&cluster] { return cluster.interrupted(); };
    const auto option = std::ranges::find(call->usage, "--threads", &OptionSpec::name);
    if (option != call->usage.end() &&
        std::ranges::count(call->given, "--threads", &GivenOption::first) == 0) {
      option->take(std::to_string(threads));
    }
  }
  execute(*call, host);
}

/// A rank that has no transport cannot pass its fault to rank 0, so it speaks for itself.
std::unique_ptr<Transport> transport_of_rank(std::size_t rank, const std::string& module) {
  try {
    return open_transport(module);
  } catch (const InputError& error) {
    throw InputError(fmt::format("rank {}: {}", rank, error.what()));
  }
}

}  // namespace

void execute_on_ranks(std::span<const std::string> words, Host host, const std::string& module) {
  const std::optional<std::size_t> rank = launched_rank();
  if (!rank) {
    execute(words, host);
    return;
  }
  if (*rank > 0) {
    host.leads = false;
    host.monitor.progress = nullptr;
    host.tell = nullptr;
    host.out = nullptr;
  }
  Cluster cluster(transport_of_rank(*rank, module), host.monitor.interrupted);
  try {
    take_part(words, host, cluster);
  } catch (const std::exception& error) {
    cluster.fail(error.what());
    if (host.leads) throw;
  }
}

}  // namespace gramarye
