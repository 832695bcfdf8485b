#pragma once

#include <vector>

#include "structure/vertex_model.hpp"

namespace hopfit {

/// How much likelier each row is under a vertex's fitted model than at other parameters.
class RowGains {
 public:
  /// Keeps a reference to the model, which must just have been fitted.
  explicit RowGains(VertexModel& model);

  /// That of the test against `x`, which is laid out like the model's optimum.
  double design_effect(std::span<const double> x);

 private:
  std::vector<double> log_probabilities(std::span<const double> probabilities) const;

  VertexModel& model_;
  std::vector<std::size_t> cells_;  // each row's pattern and level
  std::vector<double> fitted_;      // by cell
};

}  // namespace hopfit
