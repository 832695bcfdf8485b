#pragma once

#include <span>
#include <vector>

#include "inference/sampling/bridge.hpp"

namespace hopfit {

/// The centres of the modes that the chains' values of a group fall into, and that last for some sweeps while
/// the other variables are held. Fewer than two if there is nothing to choose. Leaves the chains as they
/// were.
Centres find_centres(const std::vector<VariableId>& group, GibbsChains& chains);

/// The work of one of the group's sweeps on a bridge, in the weights that a plain sweep reads.
double bridge_cost(const Centres& centres, const FullConditionals& conditionals);

/// How a component's probability is shared among its modes.
struct ModeWeights {
  std::vector<double> logs;  ///< of each mode's part of Z, up to a constant
  double std_error = 1;      ///< of the least certain share

  std::vector<double> shares() const;
};

/// Anneals from each centre, and counts a run for the states that are nearest to each. It goes on until the
/// shares are within `tolerance`, or `sweeps` are spent. No free variable may adjoin the group.
ModeWeights weigh_modes(const Centres& centres, GibbsChains& chains, double tolerance, double sweeps);

}  // namespace hopfit
