#include "machine/memory.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace hopfit {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

struct ProcessMemory {
  double mapped = 0, resident = 0;
  ProcessMemory() {
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    mapped *= page_bytes();
    resident *= page_bytes();
  }
};

// Lines are "ID:CONTROLLERS:PATH", with no controllers in version 2. A limit on any ancestor binds too.
double control_group_limit() {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version_1 = line.find(":memory:") != std::string::npos;
    if (!version_1 && !line.starts_with("0::")) continue;
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      std::ifstream file(version_1 ? "/sys/fs/cgroup/memory" + group.string() + "/memory.limit_in_bytes"
                                   : "/sys/fs/cgroup" + group.string() + "/memory.max");
      if (double limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

double memory_in_use() { return ProcessMemory().resident; }

// Not getrusage(), whose figure a process inherits from the one that started it.
double peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

double memory_available() {
  const ProcessMemory process;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double machine = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  return std::min(std::min(machine, control_group_limit()) - process.resident,
                  static_cast<double>(address_space.rlim_cur) - process.mapped);
}

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
#endif
}

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace hopfit
