#include "cli/command.hpp"

namespace gramarye {

void add_fit_commands(Commands& /*commands*/) {}

}  // namespace gramarye
