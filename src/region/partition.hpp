#pragma once

#include <vector>

#include "model/ragged.hpp"
#include "region/region_chooser.hpp"

namespace hopfit {

/// The vertices that have parameters, in compact batches of about equal cost.
struct Partition {
  Ragged<VariableId> batches;
  std::vector<double> costs;
};

/// Depends on the rules alone. Vertices whose region is their whole component share a batch, so that it is
/// fitted once. Takes time linear in the graph, since it does not choose the regions.
Partition partition_vertices(const RegionRules& rules);

}  // namespace hopfit
