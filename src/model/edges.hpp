#pragma once

#include <optional>
#include <vector>

#include "model/distribution.hpp"

namespace hopfit {

/// A two-variable term, summed up in a way that no choice of baselines changes, the sign aside.
struct EdgeStrength {
  VariableId from, to;
  double strength;          ///< the norm of its sum-to-zero table
  std::optional<int> sign;  ///< -1, 0 or 1; only where both variables are binary

  double weight() const { return strength * sign.value_or(1); }
};

/// In the order of the terms.
std::vector<EdgeStrength> edge_strengths(const Distribution& model);

}  // namespace hopfit
