#pragma once

#include <cmath>
#include <span>

#include "data/weighting.hpp"

namespace hopfit {

/// How much clusters of dependent rows inflate a likelihood-ratio test.
///
/// With u each row's log-probability under the larger model less that under the smaller, it is the variance
/// of the sum of u by clusters, over its variance if the rows were independent. That is the inflation in the
/// direction of the estimate, so a statistic divided by it is at most the robust Wald statistic. Unlike a
/// sandwich at the estimate, it still holds where the whole evidence lies in one cluster.
class DesignEffect {
 public:
  DesignEffect(std::size_t rows, const RowWeights& weights);

  /// Whether the rows have clusters.
  bool applies() const { return !weighting_.design.empty(); }
  /// At least 1. `gains` has u for each row that is set in the plane `rows`.
  double of(std::span<const double> gains, const Word* rows) const;
  /// Of that estimate, for an F tail. Infinite if it does not apply.
  double degrees_of_freedom() const { return degrees_of_freedom_; }

 private:
  double weight(std::size_t row) const { return weighting_.weights.empty() ? 1 : weighting_.weights[row]; }

  Weighting weighting_;
  bool is_serial_ = false;
  double degrees_of_freedom_ = HUGE_VAL;
};

}  // namespace hopfit
