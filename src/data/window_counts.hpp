#pragma once

#include <span>

#include "data/columns.hpp"

namespace hopfit {

/// Consecutive rows within one word of a plane.
struct RowWindow {
  std::size_t word;
  Word rows;
};

/// Of the rows of a window in which a column is observed.
struct WindowCounts {
  int rows, neighbours;  ///< the second counts pairs, as do the rest
  int agreeing;          ///< neighbours with one level
  int equal;             ///< ordered pairs of any two rows with one level
};

/// Writes each window's counts, and adds its rows to those of their levels.
void count_windows(const Column& column, std::span<const RowWindow> windows, WindowCounts* counts,
                   std::size_t* level_rows);

}  // namespace hopfit
