// A kernel only for the processor's population count, which plain code cannot assume.
#include "data/vector_width.hpp"
#include "data/window_counts.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/window_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

// Takes a window's levels in the order in which they appear.
void count_windows_kernel(const Column& column, std::span<const RowWindow> windows, WindowCounts* counts,
                          std::size_t* level_rows) {
  const std::uint32_t planes = column.planes();
  for (const auto& [word, all] : windows) {
    const Word rows = column.has_missing ? all & ~column.missing()[word] : all;
    WindowCounts found{std::popcount(rows), std::popcount(rows & rows << 1), 0, 0};
    for (Word rest = rows; rest != 0;) {
      const int first = std::countr_zero(rest);
      Word same = rest;
      std::uint32_t level = 0;
      for (std::uint32_t b = 0; b < planes; ++b) {
        const Word bit = column.plane(b)[word] >> first & 1;
        same &= column.plane(b)[word] ^ (bit - 1);
        level |= static_cast<std::uint32_t>(bit << b);
      }
      const int count = std::popcount(same);
      level_rows[level] += count;
      found.equal += count * (count - 1);
      found.agreeing += std::popcount(same & same << 1);
      rest &= ~same;
    }
    *counts++ = found;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void count_windows(const Column& column, std::span<const RowWindow> windows, WindowCounts* counts,
                   std::size_t* level_rows) {
  HOPFIT_KERNEL(count_windows_kernel)(column, windows, counts, level_rows);
}

}  // namespace hopfit
#endif
