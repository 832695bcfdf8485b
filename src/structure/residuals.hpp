#pragma once

#include <vector>

#include "structure/sliced_values.hpp"
#include "structure/vertex_model.hpp"

namespace hopfit {

/// The variance of a variable's score, from the probabilities of all its levels but the first.
double score_variance(std::span<const double> scores, std::span<const double> probabilities);

/// What a fitted model leaves unexplained, in the form that score tests need.
///
/// A row's covariance of the vertex's indicators is taken to be its `spread` times diag(f) - ff', where f are
/// the vertex's frequencies. That is exact for two levels, and good enough to propose terms for more.
class Residuals {
 public:
  void assign(VertexModel& model);

  /// Writes the sum over each plane of the indicator less its probability: by level from 1 on, then plane.
  void sum(Planes planes, std::vector<double>& sums) const;

  /// Those sums for all the data's planes, and a last 0 for a variable that has no plane.
  std::vector<double> by_plane;
  std::vector<double> totals;  ///< those for the model's rows
  SlicedValues spread;         ///< times the row's weight
  double total_spread = 0;
  double trend_variance = 0;  ///< of the vertex's score, for a unit of spread

 private:
  void measure_spread(const VertexModel& model, std::span<const double> probabilities);
  void assign_rounded(const VertexModel& model, std::span<const double> probabilities);
  void assign_exactly(const VertexModel& model, std::span<const double> probabilities);
  void sum_all_planes(const SearchData& data);

  std::vector<SlicedValues> by_level_;
  std::vector<std::uint32_t> row_patterns_;
  std::vector<std::uint16_t> at_level_;
  std::vector<float> row_weights_, values_, by_pattern_;
  std::vector<double> level_variances_;  // summed over the rows
};

}  // namespace hopfit
