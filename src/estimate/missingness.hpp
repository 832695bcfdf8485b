#pragma once

#include <optional>
#include <vector>

#include "data/weighting.hpp"
#include "model/graph.hpp"

// Which values are missing, and whether the rows that remain can stand for all.
namespace hopfit {

/// The vertex that has all its neighbours in the smallest share of the rows in which it is observed.
struct StarvedVertex {
  VariableId vertex = 0;
  double share = 1;
};
StarvedVertex find_most_starved(const Dataset& data, const Graph& graph, const Weighting& weighting,
                                const std::vector<bool>& has_missing);

/// Whether `incomplete` is missing depends on the value of `cause`.
struct MissingnessCause {
  VariableId incomplete, cause;
};
/// Tests each incomplete variable against those within three steps, which are all that can bias a region.
/// Gives the clearest pair, if it or all pairs together are beyond chance, at about 2%.
std::optional<MissingnessCause> find_missingness_cause(const Dataset& data, const Graph& graph,
                                                       const Weighting& weighting,
                                                       const std::vector<bool>& has_missing);

}  // namespace hopfit
