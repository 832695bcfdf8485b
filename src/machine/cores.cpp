#include "machine/cores.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace hopfit {

CoreSet allowed_cores() {
  CoreSet cores;
  // With OMP_PROC_BIND or OMP_PLACES, OpenMP has already narrowed this thread to its first place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) cores.set(id % cores.size());
  }
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cores;
  for (std::size_t core = 0; core < cores.size(); ++core) {
    if (CPU_ISSET(core, &mask)) cores.set(core);
  }
  return cores;
}

int core_share(const CoreSet& own, std::span<const CoreSet> host) {
  double share = 1e-9;  // three thirds must not round down
  for (std::size_t core = 0; core < own.size(); ++core) {
    if (!own[core]) continue;
    share +=
        1.0 / static_cast<double>(std::ranges::count_if(host, [&](const auto& set) { return set[core]; }));
  }
  return std::max(1, static_cast<int>(share));
}

int default_threads(std::optional<int> share) {
  if (const auto asked = environment_number("OMP_NUM_THREADS"); asked > 0) return *asked;
  const int cores = share.value_or(omp_get_num_procs());
  return std::max(1, std::min(cores, environment_number("SLURM_CPUS_PER_TASK").value_or(cores)));
}

std::optional<int> environment_number(const char* name) {
  const char* text = std::getenv(name);
  int value = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), value).ec != std::errc()) return {};
  return value;
}

}  // namespace hopfit
