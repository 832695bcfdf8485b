#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/edges.hpp"

namespace hopfit {

/// By variable.
struct Centralities {
  std::vector<double> strength;   ///< the sum of the sizes of its edges' weights
  std::vector<double> influence;  ///< the sum of the weights themselves; NaN if one has no sign
};

Centralities centralities_of(std::size_t variables, std::span<const EdgeStrength> edges);

/// Each variable's community, numbered from 0 in the order of their first members. They raise the modularity
/// of the weights' sizes by the Louvain method (Blondel and others, 2008), in a bounded number of passes.
std::vector<std::uint32_t> communities_of(std::size_t variables, std::span<const EdgeStrength> edges);

}  // namespace hopfit
