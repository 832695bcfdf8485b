#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <functional>
#include "data/columns.hpp"
#include "inference/junction_tree.hpp"
#include "model/coding.hpp"
#include "model/factors.hpp"

namespace hopfit {

/// What sum-product inference finds.
struct Beliefs {
  double log_z = 0;  ///< minus infinity if no state is possible; the rest is then meaningless
  Ragged<double> of_factors;
  Frequencies of_variables;
};

/// The distribution on each node of a junction tree.
struct CalibratedTree : Beliefs {
  Ragged<double> conditionals;  ///< p(variable | separator), laid out as the node's table
  Ragged<double> separators;    ///< their marginals
};

/// Each variable's marginal, from the first table in `of_factors` that holds it.
Frequencies variable_marginals(const Factors& factors, const Ragged<double>& of_factors);

/// Exact answers about a whole model, through its junction tree. The factors must outlive it.
class ExactInference {
 public:
  /// The most memory that a cell of the tree's tables needs: its share of the messages, and of one table.
  static constexpr double kBytesPerCell = 8;

  /// Plans the tree, unless its tables need more than `max_cells`.
  ExactInference(const Factors& factors, double max_cells);

  /// The other members need this to be true.
  bool fits() const { return elimination_.complete; }
  double cells() const { return elimination_.cells; }

  double log_z() const;
  /// The nodes' tables are left empty unless `with_nodes`.
  CalibratedTree beliefs(bool with_nodes = false) const;
  const JunctionTree& tree() const { return tree_; }
  /// A most probable state. Some state must be possible.
  std::vector<Level> most_probable() const;
  /// One draw. Some state must be possible.
  std::vector<Level> draw(std::uint64_t seed) const;
  /// Draws `rows` independent rows, numbered from `first`. Many threads may call it at once.
  using DrawRows = std::function<Columns(std::size_t first, std::size_t rows)>;
  /// It refers to this object. Throws InputError if no state is possible.
  DrawRows sampler(std::uint64_t seed) const;

 private:
  class Memory;

  Columns draw_rows(const Memory& memory, std::uint64_t seed, std::size_t first, std::size_t rows) const;
  template <class Choose>
  std::vector<Level> trace_back(Memory& memory, const Choose& choose) const;

  const Factors* factors_;
  Elimination elimination_;
  JunctionTree tree_;
};

}  // namespace hopfit
