#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hopfit {

/// The numbers in each cell of the tables below, one for each of several features.
inline constexpr std::size_t kFeatureLanes = 16;

/// Some cells of a table that starts on a cache line. A map's entries may carry JunctionTree::kFirstVisit.
struct MappedLanes {
  double* cells;
  const std::uint32_t* map;
};

/// Adds weights[i] times cell from.map[i] to cell to.map[i], in every lane. Unless `scales` is null, each
/// weight is first multiplied by scales[lines[i]].
void transfer_lanes(std::span<const double> weights, const double* scales, const std::uint32_t* lines,
                    MappedLanes from, MappedLanes to);

}  // namespace hopfit
