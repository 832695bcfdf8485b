#pragma once

#include <span>
#include <vector>

#include "inference/sampling/pilot.hpp"

// The sets of variables that may have to change their mode together.
namespace hopfit {

using Group = std::vector<VariableId>;

/// The free variables that are tied strongly to another, in a row where both are free.
Group tied_variables(const TermSet& terms, std::span<const double> parameters, const GibbsChains& chains);

/// The `tied` variables that respond in the pilot, joined by ties of several strengths.
std::vector<Group> tied_groups(const TermSet& terms, std::span<const double> parameters, const Group& tied,
                               const Pilot& pilot);

/// A connected set of variables that respond to a stuck one.
struct StuckRegion {
  Group variables;
  /// It was widened to the whole component of free variables, since it was a fair part of that.
  bool is_component = false;
  /// Parts that are bound more within than to each other, and so may change their modes apart.
  std::vector<Group> communities{};
};

std::vector<StuckRegion> stuck_regions(const TermSet& terms, std::span<const double> parameters,
                                       const Pilot& pilot);

}  // namespace hopfit
