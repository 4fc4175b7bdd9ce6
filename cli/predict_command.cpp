#include "cli/command.hpp"

namespace gramarye {

void add_predict_command(Commands& /*commands*/) {}

}  // namespace gramarye
