#include "model/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <charconv>
#include <functional>
#include <numeric>

#include "hopfit/error.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

Ragged<VariableId> neighbour_lists(std::size_t vertices, const Ragged<VariableId>& sets) {
  const auto repeated = Ragged<VariableId>::grouped(vertices, [&](const auto& add) {
    for (std::uint32_t s = 0; s < sets.size(); ++s) {
      for (const VariableId v : sets[s]) {
        for (const VariableId w : sets[s]) {
          if (v != w) add(v, w);
        }
      }
    }
  });
  Ragged<VariableId> lists;
  std::vector<VariableId> list;
  for (std::size_t v = 0; v < vertices; ++v) {
    list.assign(repeated[v].begin(), repeated[v].end());
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    lists.push_back(list);
  }
  return lists;
}

// Lists the cliques that extend `clique` by later vertices. The search stays within neighbourhoods,
// because Boost's Bron-Kerbosch search is quadratic in the number of vertices.
void extend_clique(const Graph& graph, std::vector<VariableId>& clique,
                   std::span<const VariableId> candidates, std::size_t max_size, Generators& out) {
  if (clique.size() > kMaxTermSize || out.items().size() > kMaxParameters / 2) {
    throw InputError(fmt::format(
        "the graph's cliques are too large or too many to be terms (a term has at most {} variables); "
        "give a smaller --order, such as 2 or 3",
        kMaxTermSize));
  }
  if (clique.size() == max_size || candidates.empty()) {
    out.push_back(clique);
    return;
  }
  std::vector<VariableId> common;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    common.clear();
    if (clique.size() + 1 < max_size) {
      std::ranges::set_intersection(candidates.subspan(i + 1), graph.neighbours(candidates[i]),
                                    std::back_inserter(common));
    }
    clique.push_back(candidates[i]);
    extend_clique(graph, clique, common, max_size, out);
    clique.pop_back();
  }
}

}  // namespace

Graph::Graph(std::size_t vertices, const Ragged<VariableId>& sets)
    : neighbours_(neighbour_lists(vertices, sets)) {}

Graph::Graph(const TermSet& terms) {
  neighbours_.reserve(terms.variable_count(), 2 * terms.size());
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    for (const TermId t : terms.containing(v)) {
      if (const auto term = terms[t]; term.size() == 2) neighbours_.add(term[0] == v ? term[1] : term[0]);
    }
    neighbours_.end_list();
    if (!std::ranges::is_sorted(neighbours(v))) std::ranges::sort(neighbours_.edit(v));
  }
}

Ragged<VariableId> Graph::components() const {
  std::vector<VariableId> component(size());
  std::vector<std::uint8_t> ranks(size());
  std::vector<VariableId> parents(size());
  boost::disjoint_sets joined(ranks.data(), parents.data());
  for (VariableId v = 0; v < size(); ++v) {
    joined.make_set(v);
    for (const VariableId w : neighbours(v)) {
      if (w < v) joined.union_set(v, w);
    }
  }
  VariableId count = 0;
  for (VariableId v = 0; v < size(); ++v) {  // numbered from 1, so that 0 stands for none yet
    VariableId& of_root = component[joined.find_set(v)];
    if (of_root == 0) of_root = ++count;
    component[v] = of_root;
  }
  return Ragged<VariableId>::grouped(count, [&](const auto& add) {
    for (VariableId v = 0; v < size(); ++v) add(component[v] - 1, v);
  });
}

Generators Graph::cliques(std::size_t max_size) const {
  Generators found;
  std::vector<VariableId> clique;
  for (VariableId v = 0; v < size(); ++v) {
    const auto around = neighbours(v);
    clique.assign(1, v);
    extend_clique(*this, clique, {std::ranges::upper_bound(around, v), around.end()}, max_size, found);
  }
  return found;
}

std::vector<std::size_t> parse_lattice(std::string_view text) {
  std::vector<std::size_t> sides;
  double vertices = 1;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX", start), text.size());
    std::size_t side = 0;
    const auto [stop, error] = std::from_chars(text.data() + start, text.data() + end, side);
    if (error != std::errc() || stop != text.data() + end || side == 0) {
      throw InputError(fmt::format("--lattice {}: give positive sides joined by x, such as 64x64", text));
    }
    sides.push_back(side);
    vertices *= static_cast<double>(side);
    start = end + 1;
  }
  if (vertices * static_cast<double>(sides.size() + 1) > kMaxParameters) {
    throw InputError(
        fmt::format("--lattice {}: the limit is {} parameters; use a smaller lattice", text, kMaxParameters));
  }
  return sides;
}

Generators lattice_edges(std::span<const std::size_t> sides, bool periodic) {
  const std::size_t vertices = std::accumulate(sides.begin(), sides.end(), std::size_t{1}, std::multiplies());
  Generators edges;
  edges.reserve(vertices * sides.size(), 2 * vertices * sides.size());
  std::vector<std::size_t> place(sides.size());
  for (std::size_t v = 0; v < vertices; ++v) {
    std::size_t stride = 1;
    for (std::size_t axis = sides.size(); axis-- > 0; stride *= sides[axis]) {
      const std::size_t position = place[axis];
      const auto join = [&](std::size_t steps) {
        edges.push_back({static_cast<VariableId>(v), static_cast<VariableId>(v + steps * stride)});
      };
      if (position + 1 < sides[axis]) join(1);
      if (periodic && position == 0 && sides[axis] > 2) join(sides[axis] - 1);
    }
    for (std::size_t axis = sides.size(); axis-- > 0 && ++place[axis] == sides[axis];) place[axis] = 0;
  }
  return edges;
}

}  // namespace hopfit
