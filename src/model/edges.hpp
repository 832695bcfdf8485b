#pragma once

#include <memory>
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

/// A model's edges in the order of its terms, each measured when it is asked for, from any thread.
class EdgeStrengths {
 public:
  /// Keeps a reference.
  explicit EdgeStrengths(const Distribution& model);

  std::size_t size() const { return pairs_.size(); }
  EdgeStrength operator[](std::size_t edge) const;

 private:
  std::vector<TermId> pairs_;
  std::shared_ptr<const class EdgeMeasurer> measurer_;
};

/// All of them.
std::vector<EdgeStrength> edge_strengths(const Distribution& model);

}  // namespace hopfit
