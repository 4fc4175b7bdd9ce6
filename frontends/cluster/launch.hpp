// Finding out that this process is one rank of several, without starting MPI to ask.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "frontends/cluster/cluster.hpp"

namespace gramarye {

/// This process's rank, if mpirun or srun started several and GRAMARYE_NO_MPI is not set. Throws
/// InputError if srun started several that cannot reach each other.
std::optional<std::size_t> launched_rank();

/// Starts MPI through the module at this path. Throws InputError if it cannot.
std::unique_ptr<Transport> open_transport(const std::string& module);

/// This rank's part of the processors that it may run on. Every rank must ask.
std::uint32_t threads_of_rank(Cluster& cluster);

/// The cores that this process may run on, which under `taskset` or a scheduler are not all.
std::uint32_t usable_cores();

}  // namespace gramarye
