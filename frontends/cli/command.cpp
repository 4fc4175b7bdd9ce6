#include "frontends/cli/command.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "frontends/cli/arguments.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

void Host::warn(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) {
    if (contains(told, warning)) continue;
    told.push_back(warning);
    if (tell.function_) tell.function_("warning", warning);
  }
}

void Host::note(std::string_view message) const {
  if (tell.function_) tell.function_("note", message);
}

Commands all_commands() {
  Commands commands;
  for (const auto add :
       {add_infer_command, add_predict_command, add_curve_command, add_fit_commands,
        add_design_commands, add_reproduce_command, add_report_command, add_sample_command,
        add_inspect_commands, add_completion_command}) {
    add(commands);
  }
  return commands;
}

Invocation::Invocation(CommandInfo command_info)
    : info(std::move(command_info)), command(info.make()) {
  command->declare(usage);
  delivery.declare(usage, info);
  resumption.declare(usage, info);
}

std::optional<Answer> execute(std::span<const std::string> words, Host& host) {
  const std::unique_ptr<Invocation> call = parse_arguments(words, host.out);
  if (!call) return std::nullopt;
  return execute(*call, host);
}

Answer execute(Invocation& call, Host& host) {
  host.told.clear();
  host.portable.clear();
  for (const GivenOption& given : call.given) {
    if (std::ranges::find(call.usage, given.first, &OptionSpec::name)->portable) {
      host.portable.push_back(given);
    }
  }
  if (host.leads) call.delivery.prepare(*call.command);
  call.resumption.begin(call, host);
  Answer answer = call.command->run(host);
  if (answer.streamed) call.delivery.stream(answer, host);
  if (host.finished) host.finished();
  // Asked once: an interrupt that comes later has cut no work short.
  const bool interrupted = host.monitor.stopping();
  call.resumption.save(interrupted);
  if (host.leads) call.delivery.deliver(answer, host, interrupted);
  call.resumption.finish(interrupted);
  return answer;
}

std::vector<std::string> plugin_folders_for(const std::string& binary) {
  std::vector<std::string> folders;
  const char* variable = std::getenv("GRAMARYE_PLUGIN_PATH");
  std::istringstream path(variable != nullptr ? variable : "");
  // An empty entry does not mean the working folder: a stranger's grammar may sit there.
  for (std::string folder; std::getline(path, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  std::error_code fault;
  const std::filesystem::path file = std::filesystem::canonical(binary, fault);
  if (!fault) folders.push_back(file.parent_path().parent_path() / "lib/gramarye/plugins");
  return folders;
}

}  // namespace gramarye
