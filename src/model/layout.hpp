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
  double weight;
};

/// Fruchterman and Reingold's layout: all vertices repel each other, springs pull by their squared weights,
/// and each community, given by vertex, draws together. The widest direction is horizontal. The time is
/// quadratic in the vertices, which should be a few hundred at most.
std::vector<Position> spring_layout(std::span<const std::uint32_t> communities,
                                    std::span<const Spring> springs);

}  // namespace hopfit
