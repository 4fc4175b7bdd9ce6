#include "cli/deliver.hpp"

#include <filesystem>
#include <ostream>

#include <fmt/format.h>

#include "io/files.hpp"

namespace gramarye {

void Delivery::declare(Usage& usage, const CommandInfo& /*info*/) {
  Section(usage, "Options").flag("--json", json, "Print the result as JSON");
}

void Delivery::check(const Command& command) const {
  for (const std::string& output : command.outputs()) {
    for (const std::string& input : command.inputs()) {
      std::error_code absent;
      if (std::filesystem::equivalent(input, output, absent)) {
        throw InputError(fmt::format("saving would overwrite {}, which this run reads", input));
      }
    }
    check_writable(output);
  }
}

void Delivery::deliver(const Answer& answer, Host& host) const {
  if (host.out != nullptr && json) answer.write_json(*host.out);
  if (host.out != nullptr && !json) *host.out << answer.text();
  host.warn(answer.warnings);
  for (const auto& [path, text] : answer.files) write_atomically(path, text);
}

}  // namespace gramarye
