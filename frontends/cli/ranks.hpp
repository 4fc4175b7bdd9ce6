// The program under mpirun. Every rank runs the same job, and rank 0 alone speaks and writes.
#pragma once

#include "frontends/cli/command.hpp"

namespace gramarye {

/// `execute`, as one rank of several if a launcher started this process so. `module` is the path of
/// the MPI module. Once the ranks have met, only rank 0 throws, so a fault is told once and decides
/// the exit status.
void execute_on_ranks(std::span<const std::string> words, Host host, const std::string& module);

}  // namespace gramarye
