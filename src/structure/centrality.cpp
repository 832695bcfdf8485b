#include "structure/centrality.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace hopfit {
namespace {

struct Link {
  std::uint32_t to;
  double weight;
};

// Each link is listed at both ends. Those within a vertex that stands for many count in its strength alone.
struct Network {
  std::vector<std::vector<Link>> links;
  std::vector<double> strengths;
};

// Moves each vertex in turn to the community where it adds most modularity, until none moves.
std::vector<std::uint32_t> move_vertices(const Network& network) {
  constexpr int kMaxPasses = 20;
  const double total = std::accumulate(network.strengths.begin(), network.strengths.end(), 0.0);
  std::vector<std::uint32_t> community(network.links.size());
  std::iota(community.begin(), community.end(), 0);
  std::vector<double> totals = network.strengths;
  std::vector<double> ties(community.size());
  bool has_moved = total > 0;
  for (int pass = 0; pass < kMaxPasses && std::exchange(has_moved, false); ++pass) {
    for (std::size_t v = 0; v < community.size(); ++v) {
      const double strength = network.strengths[v];
      const auto gain = [&](std::uint32_t c) { return ties[c] - strength * totals[c] / total; };
      for (const Link& link : network.links[v]) ties[community[link.to]] += link.weight;
      std::uint32_t best = community[v];
      totals[best] -= strength;
      for (const Link& link : network.links[v]) {
        if (gain(community[link.to]) > gain(best) + 1e-12 * strength) best = community[link.to];
      }
      for (const Link& link : network.links[v]) ties[community[link.to]] = 0;
      totals[best] += strength;
      has_moved |= std::exchange(community[v], best) != best;
    }
  }
  return community;
}

// In the order of first appearance. Returns how many there are.
std::uint32_t renumber(std::vector<std::uint32_t>& labels) {
  constexpr std::uint32_t kUnseen = ~0U;
  std::vector<std::uint32_t> numbers(labels.size(), kUnseen);
  std::uint32_t count = 0;
  for (std::uint32_t& label : labels) {
    if (numbers[label] == kUnseen) numbers[label] = count++;
    label = numbers[label];
  }
  return count;
}

Network joined(const Network& network, std::span<const std::uint32_t> community, std::size_t count) {
  Network coarse{std::vector<std::vector<Link>>(count), std::vector<double>(count)};
  for (std::size_t v = 0; v < community.size(); ++v) {
    coarse.strengths[community[v]] += network.strengths[v];
    for (const Link& link : network.links[v]) {
      if (community[link.to] != community[v])
        coarse.links[community[v]].push_back({community[link.to], link.weight});
    }
  }
  return coarse;
}

}  // namespace

Centralities centralities_of(std::size_t variables, std::span<const EdgeStrength> edges) {
  Centralities sums{std::vector<double>(variables), std::vector<double>(variables)};
  for (const EdgeStrength& edge : edges) {
    for (const VariableId v : {edge.from, edge.to}) {
      sums.strength[v] += std::abs(edge.weight());
      sums.influence[v] += edge.sign ? edge.weight() : NAN;
    }
  }
  return sums;
}

std::vector<std::uint32_t> communities_of(std::size_t variables, std::span<const EdgeStrength> edges) {
  constexpr int kMaxJoinings = 20;
  Network network{std::vector<std::vector<Link>>(variables), centralities_of(variables, edges).strength};
  for (const EdgeStrength& edge : edges) {
    network.links[edge.from].push_back({edge.to, std::abs(edge.weight())});
    network.links[edge.to].push_back({edge.from, std::abs(edge.weight())});
  }
  std::vector<std::uint32_t> labels(variables);
  std::iota(labels.begin(), labels.end(), 0);
  for (int level = 0; level < kMaxJoinings; ++level) {
    std::vector<std::uint32_t> community = move_vertices(network);
    const std::uint32_t count = renumber(community);
    if (count == community.size()) break;
    for (std::uint32_t& label : labels) label = community[label];
    network = joined(network, community, count);
  }
  return labels;
}

}  // namespace hopfit
