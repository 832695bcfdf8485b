#pragma once

#include <cstddef>
#include <cstdint>

namespace hopfit {

inline constexpr std::size_t kPanelRows = 256;

/// Sequences that are compared with others all at once.
struct Panel {
  const std::uint8_t* letters;  ///< by site, then kPanelRows rows
  std::size_t sites;
  std::size_t most_mismatches;
};

/// Lists the panel's rows that are neighbours of `sequence`, ascending, and returns their number.
std::size_t find_neighbours(const Panel& panel, const std::uint8_t* sequence, std::uint8_t* rows);

}  // namespace hopfit
