#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/ragged.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// An undirected graph without loops or repeated edges.
class Graph {
 public:
  Graph() = default;
  /// Joins every two variables that share one of `sets`, such as edges or generators.
  Graph(std::size_t vertices, const Ragged<VariableId>& sets);
  /// Joins every two variables that share a term.
  explicit Graph(const TermSet& terms);

  std::size_t size() const { return neighbours_.size(); }
  std::size_t edge_count() const { return neighbours_.items().size() / 2; }
  /// Ascending.
  std::span<const VariableId> neighbours(VariableId v) const { return neighbours_[v]; }
  std::size_t degree(VariableId v) const { return neighbours_[v].size(); }

  /// The connected components, each ascending, in the order of their first vertices.
  Ragged<VariableId> components() const;
  /// Generators whose subsets are the cliques of at most `max_size` vertices.
  Generators cliques(std::size_t max_size) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(neighbours_);
  }

 private:
  Ragged<VariableId> neighbours_;
};

/// The sides of a lattice written like "64x64" or "8x8x8". Throws InputError.
std::vector<std::size_t> parse_lattice(std::string_view text);

/// The nearest-neighbour edges of a lattice whose last index changes fastest.
Generators lattice_edges(std::span<const std::size_t> sides, bool periodic);

}  // namespace hopfit
