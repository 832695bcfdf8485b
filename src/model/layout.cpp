#include "model/layout.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/floyd_warshall_shortest.hpp>
#include <boost/graph/fruchterman_reingold.hpp>
#include <boost/graph/topology.hpp>
#include <cmath>
#include <random>

namespace hopfit {
namespace {

// Along an axis of a lattice, at least half of the vertices have an edge that spans the axis's stride.
std::vector<std::size_t> common_strides(const Graph& graph) {
  std::vector<std::size_t> spans(graph.size());
  for (VariableId v = 0; v < graph.size(); ++v) {
    for (const VariableId u : graph.neighbours(v)) {
      if (u > v) ++spans[u - v];
    }
  }
  std::vector<std::size_t> strides;
  for (std::size_t span = 1; span < spans.size(); ++span) {
    if (5 * spans[span] > 2 * graph.size()) strides.push_back(span);
  }
  return strides;
}

using SpringGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property,
                                          boost::property<boost::edge_weight_t, double>>;
using Plane = boost::rectangle_topology<>;
using Distances = std::vector<std::vector<double>>;

// Separate components are kept about as far apart as the widest one's ends.
Distances distances_along(const SpringGraph& graph) {
  constexpr double kUnreachable = 1e9;
  Distances distances(num_vertices(graph), std::vector<double>(num_vertices(graph)));
  floyd_warshall_all_pairs_shortest_paths(graph, distances, boost::distance_inf(kUnreachable));
  double widest = 1;
  for (const auto& row : distances) {
    for (const double distance : row) widest = distance < kUnreachable ? std::max(widest, distance) : widest;
  }
  for (auto& row : distances) std::ranges::replace(row, kUnreachable, 0.7 * widest + 1);
  return distances;
}

// Each coordinate starts as the difference between the distances to two random vertices, which unfolds most
// graphs, and a little noise.
std::vector<Plane::point_type> rough_layout(const Distances& distances, std::minstd_rand& random) {
  std::vector<Plane::point_type> points(distances.size());
  for (const int axis : {0, 1}) {
    const auto& from = distances[random() % distances.size()];
    const auto& to = distances[random() % distances.size()];
    for (std::size_t v = 0; v < points.size(); ++v)
      points[v][axis] = (from[v] - to[v]) / 2 + static_cast<double>(random() % 1000) / 1000;
  }
  return points;
}

// Every pair pushes or pulls towards its distance, with a stiffness of 1 / distance^2.
void relax(const SpringGraph& graph, const Distances& distances, std::vector<Plane::point_type>& points) {
  std::vector<double> stiffness(points.size());
  for (std::size_t v = 0; v < points.size(); ++v) {
    for (const double distance : distances[v]) stiffness[v] += distance > 0 ? 1 / (distance * distance) : 0;
  }
  double tremor = 1e-6;  // Boost divides by a vertex's total force, which must not be zero
  const auto force = [&](std::size_t u, std::size_t v, double, double apart, const SpringGraph&) {
    const double wanted = distances[v][u];
    return (wanted - apart) / (wanted * wanted * stiffness[v]) * 0.9 + (tremor *= 1 + 1e-9);
  };
  const auto no_force = [](auto, double, double, const SpringGraph&) { return 0.0; };
  const double reach = 2 * std::ranges::max(distances[0]) + 2;
  std::vector<Plane::point_difference_type> moves(points.size());
  boost::fruchterman_reingold_force_directed_layout(graph, points.data(), Plane(-reach, -reach, reach, reach),
                                                    no_force, force, boost::all_force_pairs(),
                                                    boost::linear_cooling<double>(150, 2), moves.data());
}

double energy(const Distances& distances, std::span<const Plane::point_type> points) {
  double sum = 0;
  for (std::size_t v = 0; v < points.size(); ++v) {
    for (std::size_t u = 0; u < v; ++u) {
      const double apart = std::hypot(points[u][0] - points[v][0], points[u][1] - points[v][1]);
      sum += std::pow(apart / distances[v][u] - 1, 2);
    }
  }
  return sum;
}

}  // namespace

std::vector<std::size_t> recognise_lattice(const Graph& graph) {
  std::vector<std::size_t> strides = common_strides(graph);
  if (strides.size() < 2 || strides.front() != 1) return {};
  strides.push_back(graph.size());
  std::vector<std::size_t> sides;
  for (std::size_t axis = strides.size() - 1; axis > 0; --axis) {
    if (strides[axis] % strides[axis - 1] != 0) return {};
    sides.push_back(strides[axis] / strides[axis - 1]);
  }
  const Graph whole(graph.size(), lattice_edges(sides, true));
  for (VariableId v = 0; v < graph.size(); ++v) {
    if (!std::ranges::includes(whole.neighbours(v), graph.neighbours(v))) return {};
  }
  return sides;
}

std::vector<Position> spring_layout(std::size_t vertices, std::span<const Spring> springs) {
  std::vector<Position> best(vertices);
  if (vertices < 2) return best;
  SpringGraph graph(vertices);
  for (const Spring& spring : springs) add_edge(spring.from, spring.to, spring.length, graph);
  const Distances distances = distances_along(graph);
  std::minstd_rand random(1);
  double least = HUGE_VAL;
  for (std::size_t tries = std::clamp<std::size_t>(40'000 / (vertices * vertices), 2, 20); tries-- > 0;) {
    std::vector<Plane::point_type> points = rough_layout(distances, random);
    relax(graph, distances, points);
    const double left = energy(distances, points);
    if (left >= least) continue;
    least = left;
    for (std::size_t v = 0; v < vertices; ++v) best[v] = {points[v][0], points[v][1]};
  }
  return best;
}

}  // namespace hopfit
