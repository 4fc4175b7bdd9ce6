// The reproduced results, for the terminal and as JSON.
#pragma once

#include <iosfwd>
#include <string>

#include "jobs/reproduce/reproduce.hpp"

namespace gramarye {

std::string to_text(const ReproduceResult& result);
void write_json(std::ostream& out, const ReproduceResult& result);

}  // namespace gramarye
