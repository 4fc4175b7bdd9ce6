// Inputs that invite a wrong answer, all made up. The tests of this folder give them to the built
// program and check its numbers against ones that are known independently.
#pragma once

#include "program.hpp"

namespace gramarye::test {

/// The path of a file under data/, as in "sampling/xor.gram".
inline std::string input(const std::string& name) {
  return source_file("tests/faults/data/" + name);
}

}  // namespace gramarye::test
