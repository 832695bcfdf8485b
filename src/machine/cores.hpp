#pragma once

#include <bitset>
#include <optional>
#include <span>

namespace hopfit {

using CoreSet = std::bitset<1024>;

/// The cores that this process may run on.
CoreSet allowed_cores();

/// How many cores' worth of time its control group allows; infinite without a limit.
double own_cpu_quota();

/// A rank's fair number of threads, at least 1: each of its cores is split among the ranks allowed on it.
/// `host` holds the cores of every rank on its host, its own included. They split `quota` evenly.
int core_share(const CoreSet& own, std::span<const CoreSet> host, double quota = own_cpu_quota());

/// OMP_NUM_THREADS if it is set; otherwise the cores allowed within the quota, or `share` of them, and at
/// most what SLURM granted to each task.
int default_threads(std::optional<int> share = std::nullopt);

/// The value of an environment variable that starts with a whole number.
std::optional<int> environment_number(const char* name);

}  // namespace hopfit
