#include "inference/elimination.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "inference/random.hpp"
#include "machine/control.hpp"
#include "model/graph.hpp"

namespace hopfit {
namespace {

// The graph as it stands part way through an elimination.
class FilledGraph {
 public:
  FilledGraph(std::span<const std::uint32_t> levels, const Graph& graph, double max_cells)
      : levels_(levels), max_cells_(max_cells), neighbours_(graph.size()), degrees_(graph.size()) {
    for (VariableId v = 0; v < graph.size(); ++v) {
      neighbours_[v].assign(graph.neighbours(v).begin(), graph.neighbours(v).end());
      degrees_[v] = graph.degree(v);
    }
    gone_.assign(graph.size(), false);
    marks_.resize(graph.size());
  }

  bool gone(VariableId v) const { return gone_[v]; }
  std::size_t degree(VariableId v) const { return degrees_[v]; }

  // Eliminated vertices leave a list only when it is read, so that a hub's leaves cost nothing each.
  const std::vector<VariableId>& neighbours(VariableId v) {
    if (neighbours_[v].size() != degrees_[v]) std::erase_if(neighbours_[v], [&](auto w) { return gone_[w]; });
    return neighbours_[v];
  }

  double table_cells(VariableId v) {
    double cells = levels_[v];
    for (const VariableId w : neighbours(v)) cells *= levels_[w];
    return cells;
  }

  std::size_t fill_in(VariableId v) {
    std::size_t missing = 0;
    for_each_missing_edge(v, [&](VariableId, VariableId) { ++missing; });
    return missing;
  }

  // Returns false once the tables pass the limit. Calls joined(a, b) for each new edge.
  template <class Joined>
  bool remove(VariableId v, const Joined& joined) {
    check_cancelled();
    result_.order.push_back(v);
    result_.separators.push_back(neighbours(v));
    result_.cells += table_cells(v);
    result_.width = std::max(result_.width, degree(v));
    result_.complete = result_.cells <= max_cells_;
    if (!result_.complete) return false;
    for_each_missing_edge(v, [&](VariableId a, VariableId b) {
      link(a, b);
      link(b, a);
      joined(a, b);
    });
    gone_[v] = true;
    for (const VariableId w : neighbours_[v]) --degrees_[w];
    return true;
  }

  template <class Visit>
  void for_each_common_neighbour(VariableId a, VariableId b, const Visit& visit) {
    if (degree(a) > degree(b)) std::swap(a, b);
    for (const VariableId w : neighbours_[a]) {
      if (!gone_[w] && std::ranges::binary_search(neighbours_[b], w)) visit(w);
    }
  }

  Elimination take() { return std::move(result_); }

 private:
  template <class Visit>
  void for_each_missing_edge(VariableId v, const Visit& visit) {
    const auto& around = neighbours(v);
    for (std::size_t i = 1; i < around.size(); ++i) {
      const std::vector<VariableId>& theirs = neighbours_[around[i]];
      const bool is_hub = theirs.size() > 8 * i;
      ++mark_;
      for (std::size_t k = 0; !is_hub && k < theirs.size(); ++k) marks_[theirs[k]] = mark_;
      for (std::size_t j = 0; j < i; ++j) {
        if (is_hub ? !std::ranges::binary_search(theirs, around[j]) : marks_[around[j]] != mark_)
          visit(around[i], around[j]);
      }
    }
  }

  void link(VariableId from, VariableId to) {
    neighbours_[from].insert(std::ranges::lower_bound(neighbours_[from], to), to);
    ++degrees_[from];
  }

  std::span<const std::uint32_t> levels_;
  double max_cells_;
  std::vector<std::vector<VariableId>> neighbours_;
  std::vector<std::size_t> degrees_;
  std::vector<bool> gone_;
  std::vector<std::size_t> marks_;
  std::size_t mark_ = 0;
  Elimination result_;
};

Elimination in_order(FilledGraph graph, std::span<const VariableId> order) {
  for (const VariableId v : order) {
    if (!graph.remove(v, [](VariableId, VariableId) {})) break;
  }
  return graph.take();
}

// Scores are fill-in, then table size, then `ties`.
Elimination least_fill_first(FilledGraph graph, std::span<const VariableId> variables,
                             std::span<const std::uint64_t> ties) {
  constexpr std::size_t kHopelessDegree = 48;  // its table would have 2^48 cells
  using Score = std::tuple<std::size_t, double, std::uint64_t, VariableId>;
  std::vector<Score> scores(ties.size());
  std::priority_queue<Score, std::vector<Score>, std::greater<>> queue;
  const auto rescore = [&](VariableId v) {
    const Score score = graph.degree(v) > kHopelessDegree
                            ? Score{SIZE_MAX, static_cast<double>(graph.degree(v)), ties[v], v}
                            : Score{graph.fill_in(v), graph.table_cells(v), ties[v], v};
    if (score != scores[v]) queue.push(scores[v] = score);
  };
  for (const VariableId v : variables) rescore(v);
  // A new edge between two of a variable's neighbours is one less for it to fill in.
  std::vector<VariableId> relieved;
  const auto joined = [&](VariableId a, VariableId b) {
    graph.for_each_common_neighbour(a, b, [&](VariableId w) { relieved.push_back(w); });
  };
  while (!queue.empty()) {
    const Score best = queue.top();
    queue.pop();
    const VariableId v = std::get<3>(best);
    if (graph.gone(v) || best != scores[v]) continue;
    relieved.clear();
    if (!graph.remove(v, joined)) break;
    const std::vector<VariableId>& around = graph.neighbours(v);
    for (const VariableId w : relieved) {
      if (graph.gone(w) || graph.degree(w) > kHopelessDegree || std::ranges::binary_search(around, w))
        continue;
      --std::get<0>(scores[w]);
      queue.push(scores[w]);
    }
    for (const VariableId w : around) rescore(w);
  }
  return graph.take();
}

std::vector<VariableId> breadth_first_order(const Graph& graph, std::span<const VariableId> starts) {
  std::vector<VariableId> order;
  std::vector<bool> seen(graph.size());
  for (const VariableId start : starts) {
    if (seen[start]) continue;
    seen[start] = true;
    order.push_back(start);
    for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
      for (const VariableId w : graph.neighbours(order[next])) {
        if (!seen[w]) order.push_back(w);
        seen[w] = true;
      }
    }
  }
  return order;
}

// Starts at a far corner, so that a lattice is swept along its diagonals.
std::vector<VariableId> sweep_order(const Graph& graph, std::span<const VariableId> variables) {
  std::vector<VariableId> farthest_first = breadth_first_order(graph, variables);
  std::ranges::reverse(farthest_first);
  return breadth_first_order(graph, farthest_first);
}

}  // namespace

Elimination eliminate(std::span<const std::uint32_t> levels, const Ragged<VariableId>& scopes,
                      double max_cells) {
  // Another order costs about as much a variable as this many cells do in a fit.
  constexpr double kCellsWorthARetry = 256;
  constexpr int kMaxShuffles = 24;
  const Graph graph(levels.size(), scopes);
  std::vector<VariableId> variables(scopes.items().begin(), scopes.items().end());
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());

  // Among equals the best-connected variable goes last: a star's centre is then the root.
  std::vector<std::uint64_t> ties(levels.size());
  for (const VariableId v : variables) ties[v] = graph.degree(v);
  Elimination best = least_fill_first({levels, graph, max_cells}, variables, ties);
  const auto worth = [&](double retries) {
    return best.cells > retries * kCellsWorthARetry * static_cast<double>(variables.size());
  };
  const auto fresh = [&] { return FilledGraph(levels, graph, std::min(best.cells, max_cells)); };
  const auto keep = [&](Elimination other) {
    if (other.complete) best = std::move(other);
  };
  if (worth(1) || !best.complete) {
    keep(in_order(fresh(), sweep_order(graph, variables)));
    keep(in_order(fresh(), variables));
  }
  for (int shuffle = 1; shuffle <= kMaxShuffles && best.complete && worth(16.0 * shuffle); ++shuffle) {
    for (const VariableId v : variables) ties[v] = random_bits(shuffle, v);
    keep(least_fill_first(fresh(), variables, ties));
  }
  return best;
}

}  // namespace hopfit
