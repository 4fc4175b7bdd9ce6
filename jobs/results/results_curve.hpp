// Families of learning curves, for the terminal and as JSON.
#pragma once

#include <iosfwd>
#include <string>

#include "jobs/curve/sweep.hpp"

namespace gramarye {

std::string to_text(const SweepResult& result);
void write_json(std::ostream& out, const SweepResult& result);

}  // namespace gramarye
