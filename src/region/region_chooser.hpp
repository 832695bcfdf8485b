#pragma once

#include <span>
#include <vector>

#include "model/graph.hpp"
#include "region/cost_model.hpp"
#include "region/vertex_set.hpp"

namespace hopfit {

/// All that decides the regions.
struct RegionRules {
  const TermSet& terms;
  const Graph& graph;
  std::span<const Variable> variables;  ///< their names break ties
  std::vector<bool> has_missing;        ///< by variable
  int hops;                             ///< 0 for the pseudo-likelihood
  double observations;
  Budget budget;
  bool under_em = false;
  /// By variable, or empty. Such a one is its own region's whole interior, and in no other's.
  std::vector<bool> stands_alone{};
  std::vector<bool>
      keeps_prior{};  ///< by variable, or empty: its region needed the prior in an earlier round

  /// What a vertex's region may cost without being shrunk.
  double allowance(VariableId v) const;
};

/// An interior, with its outside neighbours as the buffer. Any such region gives consistent estimates.
struct Region {
  std::vector<VariableId> interior;  ///< ascending
  std::vector<VariableId> buffer;    ///< in no order
  std::vector<TermId> terms;         ///< those that touch the interior, in no order
  RegionSize size;
  bool shrunk = false;
};

/// Chooses each vertex's region. For one thread at a time.
///
/// The interior is those vertices within `hops` whose neighbours are all within `hops`. If that is over
/// budget, smaller radii down to two are tried. After that the interior starts from the vertex alone, as in
/// the pseudo-likelihood, and takes its cheapest neighbours while each is worth its cost.
class RegionChooser {
 public:
  explicit RegionChooser(const RegionRules& rules);

  /// Valid until the next call.
  const Region& choose(VariableId v);
  /// Whether all `component_size` vertices of v's component are within reach of v.
  bool reaches_all(VariableId v, std::size_t component_size);

 private:
  bool stands_alone(VariableId v) const { return !rules_.stands_alone.empty() && rules_.stands_alone[v]; }
  bool reach(VariableId v, int hops);
  bool find_interior(VariableId v, int hops);
  void grow_from(VariableId v);
  void measure();
  template <class Allowed>
  bool affordable(const Allowed& allowed);
  double junction_tree_cells() const;

  const RegionRules& rules_;
  VertexSet reached_, inside_;
  std::vector<VariableId> queue_;
  std::size_t rim_ = 0;  // where the farthest vertices start in queue_
  Region region_;
};

}  // namespace hopfit
