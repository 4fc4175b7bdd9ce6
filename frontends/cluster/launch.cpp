#include "frontends/cluster/launch.hpp"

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
namespace {

std::size_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtoul(text, nullptr, 10) : 0;
}

/// Each would do the whole job, and write the same files. A batch script is task 0 of no step, and
/// under `srun --pty` only task 0 has the terminal.
void refuse_tasks_without_mpi() {
  const bool several = number_in("SLURM_STEP_NUM_TASKS") > 1 && number_in("SLURM_PTY_PORT") == 0;
  if (!several && number_in("SLURM_PROCID") == 0) return;
  throw InputError("srun started several tasks without MPI, so each would do the whole job",
                   "use `srun --mpi=pmix` or `srun --mpi=pmi2` to share one job, or set "
                   "GRAMARYE_NO_MPI=1 if each task has its own");
}

}  // namespace

std::optional<std::size_t> launched_rank() {
  if (std::getenv("GRAMARYE_NO_MPI") != nullptr) return std::nullopt;
  // The variables for the rank and the number of ranks: Open MPI; MPICH and `srun --mpi=pmi2`; and
  // `srun --mpi=pmix`.
  constexpr std::array<std::pair<const char*, const char*>, 3> kLaunchers{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank_name, size_name] : kLaunchers) {
    if (std::getenv(rank_name) == nullptr || std::getenv(size_name) == nullptr) continue;
    if (number_in(size_name) < 2) return std::nullopt;
    return number_in(rank_name);
  }
  refuse_tasks_without_mpi();
  return std::nullopt;
}

std::unique_ptr<Transport> open_transport(const std::string& module) {
  std::error_code absent;
  if (!std::filesystem::exists(module, absent)) {
    throw InputError(
        "this gramarye was built or installed without MPI, so it cannot use several ranks",
        "run it without mpirun, or install MPI (Debian: libopenmpi-dev) and build it again");
  }
  // Open MPI's own components look for its symbols globally. It cannot be unloaded.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library != nullptr ? dlsym(library, kOpenTransport) : nullptr;
  if (entry == nullptr) {
    throw InputError(fmt::format("cannot load MPI: {}", dlerror()),
                     "gramarye needs the MPI that it was built with");
  }
  std::unique_ptr<Transport> transport(reinterpret_cast<OpenTransport>(entry)());
  if (!transport)
    throw InputError("this MPI does not support MPI_THREAD_SERIALIZED, which is needed");
  if (transport->size() == 1) {
    throw InputError("the launcher started several processes, but MPI sees each alone",
                     "launch with the MPI that gramarye was built with");
  }
  return transport;
}

std::uint32_t usable_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::max(1, CPU_COUNT(&allowed));
}

std::uint32_t threads_of_rank(Cluster& cluster) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::string host_and_cpus(256, '\0');
  gethostname(host_and_cpus.data(), host_and_cpus.size());
  host_and_cpus.append(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const auto sharers =
      std::ranges::count(cluster.exchange("place", cluster.all(), host_and_cpus), host_and_cpus);
  return std::max<std::uint32_t>(1, CPU_COUNT(&allowed) / sharers);
}

}  // namespace gramarye
