#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/graph.hpp"

// Where to draw a graph's vertices.
namespace hopfit {

/// The sides of the lattice, last index fastest, that holds every edge of the graph and few others. It may be
/// periodic. Empty if there is none of two or more dimensions.
std::vector<std::size_t> recognise_lattice(const Graph& graph);

struct Position {
  double x = 0, y = 0;
};

struct Spring {
  std::uint32_t from, to;
  double length;  ///< about 1
};

/// Positions whose distances follow those along the springs (Kamada and Kawai's energy). The time is
/// quadratic in `vertices`, which should be a few hundred at most.
std::vector<Position> spring_layout(std::size_t vertices, std::span<const Spring> springs);

}  // namespace hopfit
