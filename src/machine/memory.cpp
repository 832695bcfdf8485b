#include "machine/memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include "machine/control_group.hpp"

#if __has_include(<sys/resource.h>) && __has_include(<sys/mman.h>)
#define HOPFIT_POSIX_MEMORY
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hopfit {
namespace {

// A figure of /proc/self/status; 0 on a system without that file.
double process_bytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

double machine_bytes() {
#ifdef _SC_PHYS_PAGES
  const auto pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  if (pages > 0) return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
  return HUGE_VAL;
}

double address_space_left() {
#if defined(HOPFIT_POSIX_MEMORY) && defined(RLIMIT_AS)
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    return static_cast<double>(limit.rlim_cur) - process_bytes("VmSize:");
#endif
  return HUGE_VAL;
}

}  // namespace

double memory_in_use() { return process_bytes("VmRSS:"); }

// Not getrusage(), whose figure a process inherits from the one that started it.
double peak_memory() { return process_bytes("VmHWM:"); }

double memory_available() {
  static const double limit = std::min(machine_bytes(), memory_limit());
  return std::min(limit - memory_in_use(), address_space_left());
}

void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  // The heap keeps the advice when the block is freed. A small run never gets that far into it.
  constexpr std::size_t kSmallRun = 1 << 20, kBlock = 31 << 20;
  const auto block = std::make_unique_for_overwrite<std::byte[]>(kBlock);
  ask_for_huge_pages(block.get() + kSmallRun, kBlock - kSmallRun);
#endif
}

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace hopfit
