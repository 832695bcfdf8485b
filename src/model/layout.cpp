#include "model/layout.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/fruchterman_reingold.hpp>
#include <boost/graph/topology.hpp>
#include <cmath>
#include <complex>
#include <map>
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

// Boost's own lengths guard against overflow, which takes most of the time.
struct Plane : boost::rectangle_topology<> {
  using rectangle_topology::rectangle_topology;
  static double norm(const point_difference_type& d) { return std::sqrt(d[0] * d[0] + d[1] * d[1]); }
  double distance(const point_type& a, const point_type& b) const { return norm(difference(a, b)); }
};
using Points = std::vector<Plane::point_type>;

// At a distance r two vertices repel each other by 1 / r, and attract each other by r times a stiffness.
class Forces {
 public:
  Forces(std::span<const std::uint32_t> communities, std::span<const Spring> springs)
      : communities_(communities), graph_(communities.size()) {
    constexpr double kSpringiness = 4;
    constexpr double kCohesion = 0.5;
    std::vector<double> totals(communities.size(), 1e-300);
    for (const Spring& spring : springs) {
      for (const std::uint32_t v : {spring.from, spring.to}) totals[v] += pull_of(spring);
    }
    // As a share of its ends' totals, so that hubs do not collapse and weakly tied vertices stay near.
    for (const Spring& spring : springs) {
      const double share = pull_of(spring) / std::sqrt(totals[spring.from]) / std::sqrt(totals[spring.to]);
      add_edge(spring.from, spring.to, kSpringiness * share, graph_);
    }
    std::map<std::uint32_t, double> sizes;
    for (const std::uint32_t community : communities) ++sizes[community];
    for (const std::uint32_t community : communities) cohesion_.push_back(kCohesion / sizes[community]);
  }

  // Each coordinate starts as the difference between the distances to two random vertices, which unfolds most
  // graphs, and a little noise.
  Points rough_layout(std::minstd_rand& random) const {
    Points points(size());
    for (const int axis : {0, 1}) {
      const std::vector<double> from = steps_from(random() % size());
      const std::vector<double> to = steps_from(random() % size());
      for (std::size_t v = 0; v < size(); ++v)
        points[v][axis] = (from[v] - to[v]) / 2 + static_cast<double>(random() % 100'000) / 50'000 - 1;
    }
    return points;
  }

  void relax(Points& points) const {
    constexpr double kDamping = 0.25;
    constexpr int kSteps = 200;
    double tremor = 1e-6;  // Boost divides by a vertex's total force, which must not be zero
    const auto repulsion = [&](std::size_t u, std::size_t v, double, double apart, const SpringGraph&) {
      return kDamping * (1 / apart - stiffness(u, v) * apart) + (tremor += 1e-15);
    };
    const auto attraction = [](auto edge, double, double apart, const SpringGraph& graph) {
      return kDamping * get(boost::edge_weight, graph, edge) * apart;
    };
    const auto cooling = [left = kSteps]() mutable { return 1.5 * std::pow(left-- / double{kSteps}, 2); };
    const double reach = 4 * std::sqrt(static_cast<double>(size())) + 4;
    std::vector<Plane::point_difference_type> moves(size());
    boost::fruchterman_reingold_force_directed_layout(
        graph_, points.data(), Plane(-reach, -reach, reach, reach), attraction, repulsion,
        boost::all_force_pairs(), cooling, moves.data());
  }

  double energy(const Points& points) const {
    const auto square = [&](std::size_t u, std::size_t v) {
      return std::pow(points[u][0] - points[v][0], 2) + std::pow(points[u][1] - points[v][1], 2);
    };
    double twice = 0;
    for (std::size_t v = 0; v < size(); ++v) {
      for (std::size_t u = 0; u < v; ++u) twice += stiffness(u, v) * square(u, v) - std::log(square(u, v));
    }
    for (const auto edge : boost::make_iterator_range(edges(graph_)))
      twice += get(boost::edge_weight, graph_, edge) * square(source(edge, graph_), target(edge, graph_));
    return twice / 2;
  }

 private:
  std::size_t size() const { return communities_.size(); }

  double pull_of(const Spring& spring) const {
    return spring.weight * spring.weight * (communities_[spring.from] == communities_[spring.to] ? 2 : 1);
  }

  // Besides any spring's. A little between all pairs keeps separate components in sight.
  double stiffness(std::size_t u, std::size_t v) const {
    return gravity_ + (communities_[u] == communities_[v] ? cohesion_[v] : 0);
  }

  // Zero for the vertices of other components.
  std::vector<double> steps_from(std::size_t start) const {
    std::vector<double> steps(size());
    std::vector<boost::default_color_type> colours(size());
    const auto recorder = boost::record_distances(steps.data(), boost::on_tree_edge());
    boost::breadth_first_search(graph_, start,
                                boost::visitor(boost::make_bfs_visitor(recorder)).color_map(colours.data()));
    return steps;
  }

  std::span<const std::uint32_t> communities_;
  SpringGraph graph_;
  std::vector<double> cohesion_;  // by vertex
  double gravity_ = 0.5 / static_cast<double>(size());
};

// Turns the principal axis onto the horizontal.
std::vector<Position> lying_flat(const Points& points) {
  Position mean;
  for (const auto& point : points) {
    mean.x += point[0] / static_cast<double>(points.size());
    mean.y += point[1] / static_cast<double>(points.size());
  }
  std::vector<std::complex<double>> centred;
  std::complex<double> squares;
  for (const auto& point : points) {
    const std::complex<double> z = centred.emplace_back(point[0] - mean.x, point[1] - mean.y);
    squares += z * z;
  }
  const std::complex<double> turn = std::polar(1.0, -std::arg(squares) / 2);
  std::vector<Position> turned(points.size());
  std::ranges::transform(centred, turned.begin(), [&](std::complex<double> z) {
    return Position{(z * turn).real(), (z * turn).imag()};
  });
  return turned;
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

std::vector<Position> spring_layout(std::span<const std::uint32_t> communities,
                                    std::span<const Spring> springs) {
  const std::size_t vertices = communities.size();
  if (vertices < 2) return std::vector<Position>(vertices);
  const Forces forces(communities, springs);
  std::minstd_rand random(1);
  Points best;
  double least = HUGE_VAL;
  for (std::size_t tries = std::clamp<std::size_t>(50'000 / (vertices * vertices), 1, 20); tries-- > 0;) {
    Points points = forces.rough_layout(random);
    forces.relax(points);
    const double energy = forces.energy(points);
    if (!best.empty() && !(energy < least)) continue;
    least = energy;
    best = std::move(points);
  }
  return lying_flat(best);
}

}  // namespace hopfit
