#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/dataset.hpp"

namespace hopfit {

/// The independent units of a sample with clusters or strata, and the variance of a sum over them.
///
/// With u_c the sum over cluster c, and n_h clusters in stratum h, the variance is the sum over the strata
/// of n_h / (n_h - 1) times the squares of the u_c about their mean. With strata alone, each observation is
/// a cluster.
struct ClusterDesign {
  ClusterDesign() = default;
  ClusterDesign(std::size_t rows, const RowWeights& given);

  bool empty() const { return of_row.empty(); }
  std::size_t size() const { return stratum.size(); }
  /// Clusters less strata.
  double degrees_of_freedom() const;

  /// `sums` has `width` values for each cluster in turn. They become values whose squares and products, added
  /// over the clusters, are the variances and covariances.
  void standardise(std::span<double> sums, std::size_t width) const;
  /// Adds the `width` variances, and leaves the sums standardised.
  void add_variances(std::span<double> sums, std::size_t width, double* variances) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(of_row, stratum, copies, stratum_sizes, allowance);
  }

  std::vector<std::uint32_t> of_row;   ///< padded with zeros like a plane
  std::vector<std::uint32_t> stratum;  ///< by cluster
  std::vector<double> copies;          ///< by cluster: how many equal ones it stands for; empty if 1
  std::vector<double> stratum_sizes;
  /// For blocks of a series, (t / z)^2 at 97.5%: a few blocks give a rough variance, and intervals use z.
  double allowance = 1;
};

/// The 97.5% point of Student's t, to 0.2% from 3 degrees of freedom up.
double t_quantile(double degrees_of_freedom);

}  // namespace hopfit
