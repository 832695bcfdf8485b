#include "machine/cores.hpp"

#include <omp.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "machine/control_group.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace hopfit {
namespace {

// Where the system does not say which cores they are, the first few stand for them.
CoreSet cores_of_this_thread() {
  CoreSet cores;
#ifdef __linux__
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &mask);
    return cores;
  }
#endif
  for (int core = 0; core < omp_get_num_procs(); ++core) cores.set(core % cores.size());
  return cores;
}

// A quota of 1.5 cores takes two threads to use.
int within_quota(int cores, double quota) {
  return static_cast<int>(std::min<double>(cores, std::ceil(quota)));
}

}  // namespace

double own_cpu_quota() {
  static const double quota = cpu_quota();
  return quota;
}

CoreSet allowed_cores() {
  CoreSet cores = cores_of_this_thread();
  // With OMP_PROC_BIND or OMP_PLACES, OpenMP has already narrowed this thread to its first place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) cores.set(id % cores.size());
  }
  return cores;
}

int core_share(const CoreSet& own, std::span<const CoreSet> host, double quota) {
  double share = 1e-9;  // three thirds must not round down
  for (std::size_t core = 0; core < own.size(); ++core) {
    if (!own[core]) continue;
    share +=
        1.0 / static_cast<double>(std::ranges::count_if(host, [&](const auto& set) { return set[core]; }));
  }
  return std::max(1, within_quota(static_cast<int>(share), quota / static_cast<double>(host.size())));
}

int default_threads(std::optional<int> share) {
  if (const auto asked = environment_number("OMP_NUM_THREADS"); asked > 0) return *asked;
  const int cores = share.value_or(within_quota(omp_get_num_procs(), own_cpu_quota()));
  return std::max(1, std::min(cores, environment_number("SLURM_CPUS_PER_TASK").value_or(cores)));
}

std::optional<int> environment_number(const char* name) {
  const char* text = std::getenv(name);
  int value = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), value).ec != std::errc()) return {};
  return value;
}

}  // namespace hopfit
