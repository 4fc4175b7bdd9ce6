#include "cli/command.hpp"

namespace gramarye {

void add_report_command(Commands& /*commands*/) {}

}  // namespace gramarye
