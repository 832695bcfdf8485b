#pragma once

#include <optional>
#include <vector>

#include "model/distribution.hpp"

namespace hopfit {

/// A two-variable term, summed up in a way that no choice of baselines changes, but for a binary end's sign.
struct EdgeStrength {
  VariableId from = 0, to = 0;
  double strength = 0;      ///< the norm of its sum-to-zero table
  std::optional<int> sign;  ///< -1, 0 or 1; only where both variables are binary or ordered
  /// If it has a sign, the size of its linear trend: twice the mean of the table times both variables'
  /// standardised scores, with levels weighted by the model's `shares`, or else equally.
  /// Otherwise, and between binary variables, that is its strength.
  double size = strength;
  bool is_binary = false;  ///< at both ends

  double weight() const { return size * sign.value_or(1); }
};

/// In the order of the terms.
std::vector<EdgeStrength> edge_strengths(const Distribution& model);

}  // namespace hopfit
