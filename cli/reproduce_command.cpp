#include "cli/command.hpp"

namespace gramarye {

void add_reproduce_command(Commands& /*commands*/) {}

}  // namespace gramarye
