#pragma once

#include <numeric>
#include <vector>

#include "model/ragged.hpp"
#include "region/region_chooser.hpp"

namespace hopfit {

/// The vertices that have parameters, in compact batches of about equal cost.
struct Partition {
  Ragged<VariableId> batches;
  std::vector<double> costs;

  double total_cost() const { return std::reduce(costs.begin(), costs.end()); }
};

/// Roughly what one core does of the cost model's operations.
inline constexpr double kRegionCostPerSecond = 5e10;

/// Each vertex's cost, guessed without choosing its region.
std::vector<double> rough_costs(const RegionRules& rules);

/// Depends on the rules alone. Vertices whose region is their whole component share a batch, so that it is
/// fitted once. Takes time linear in the graph, since it does not choose the regions.
Partition partition_vertices(const RegionRules& rules);

}  // namespace hopfit
