#include "cluster/launch.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace gramarye {

std::optional<std::size_t> launched_rank() {
  if (std::getenv("GRAMARYE_NO_MPI") != nullptr) return std::nullopt;
  // The variables for the rank and the number of ranks: Open MPI; MPICH and `srun --mpi=pmi2`; and
  // `srun --mpi=pmix`.
  constexpr std::array<std::pair<const char*, const char*>, 3> kLaunchers{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank_name, size_name] : kLaunchers) {
    const char* rank = std::getenv(rank_name);
    const char* size = std::getenv(size_name);
    if (rank == nullptr || size == nullptr) continue;
    if (std::strtoul(size, nullptr, 10) < 2) break;
    return std::strtoul(rank, nullptr, 10);
  }
  return std::nullopt;
}

std::unique_ptr<Wire> open_wire(const std::string& module) {
  std::error_code absent;
  if (!std::filesystem::exists(module, absent)) {
    throw InputError(
        "this gramarye was built or installed without MPI, so it cannot use several ranks",
        "run it without mpirun, or install MPI (Debian: libopenmpi-dev) and build it again");
  }
  // Open MPI's own components look for its symbols globally. It cannot be unloaded.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library != nullptr ? dlsym(library, kOpenWire) : nullptr;
  if (entry == nullptr) {
    throw InputError(fmt::format("cannot load MPI: {}", dlerror()),
                     "gramarye needs the MPI that it was built with");
  }
  std::unique_ptr<Wire> wire(reinterpret_cast<OpenWire>(entry)());
  if (!wire) throw InputError("this MPI does not support MPI_THREAD_SERIALIZED, which is needed");
  if (wire->size() == 1) {
    throw InputError("the launcher started several processes, but MPI sees each alone",
                     "launch with the MPI that gramarye was built with");
  }
  return wire;
}

std::uint32_t usable_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::max(1, CPU_COUNT(&allowed));
}

std::uint32_t threads_of_rank(Cluster& cluster) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::string place(256, '\0');
  gethostname(place.data(), place.size());
  place.append(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const auto sharers = std::ranges::count(cluster.exchange("place", cluster.all(), place), place);
  return std::max<std::uint32_t>(1, CPU_COUNT(&allowed) / sharers);
}

}  // namespace gramarye
