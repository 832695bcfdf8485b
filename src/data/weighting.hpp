#pragma once

#include <vector>

#include "data/cluster_design.hpp"

namespace hopfit {

/// RowWeights in the form that counting needs: padded like planes, and free of the survey weights' scale.
///
/// Survey weights w are scaled so that their sum equals the sum of their squares (Kish's effective sample
/// size). Equal survey weights are the same as none.
struct Weighting {
  Weighting() = default;
  Weighting(std::size_t rows, const RowWeights& given);

  std::vector<Word> used;       ///< the rows with a positive weight
  std::vector<double> weights;  ///< count * w; empty if every row has weight 1
  std::vector<double> counts;   ///< empty unless there are both counts and survey weights
  std::vector<double> squares;  ///< count * w^2; empty without survey weights
  double observations = 0;      ///< in the used rows
  ClusterDesign design;         ///< empty unless there are clusters or strata

  /// Whether the inverse information is not the estimates' covariance.
  bool needs_sandwich() const { return !squares.empty() || !design.empty(); }
  /// The sum of the weights.
  double total() const;
  /// The weighted mean of one value a row. Unused rows may hold anything.
  double mean(std::span<const double> values) const;

  /// Null if every row has weight 1.
  const double* weights_from(std::size_t word) const { return from(weights, word); }
  /// The observations in each row; null if that is always 1.
  const double* counts_from(std::size_t word) const { return from(squares.empty() ? weights : counts, word); }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(used, weights, counts, squares, observations, design);
  }

 private:
  static const double* from(const std::vector<double>& values, std::size_t word) {
    return values.empty() ? nullptr : values.data() + 64 * word;
  }
};

}  // namespace hopfit
