#include "data/cluster_design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {

// Cornish and Fisher's series: Abramowitz and Stegun, 26.7.5.
double t_quantile(double degrees_of_freedom) {
  const double x = 1 / degrees_of_freedom;
  return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

ClusterDesign::ClusterDesign(std::size_t rows, const RowWeights& given) : of_row(given.clusters) {
  if (given.clusters.empty() && given.strata.empty()) return;
  if (given.clusters.empty()) {
    of_row.resize(rows);
    std::iota(of_row.begin(), of_row.end(), 0);
    copies = given.counts;
  }
  stratum.resize(std::ranges::max(of_row) + std::size_t{1});
  for (std::size_t row = 0; row < given.strata.size(); ++row) stratum[of_row[row]] = given.strata[row];
  stratum_sizes.resize(std::ranges::max(stratum) + std::size_t{1});
  for (std::size_t c = 0; c < size(); ++c) stratum_sizes[stratum[c]] += copies.empty() ? 1 : copies[c];
  of_row.resize(64 * plane_words(rows));
  if (given.order == RowOrder::kSerial)
    allowance = std::pow(t_quantile(degrees_of_freedom()) / t_quantile(INFINITY), 2);
}

double ClusterDesign::degrees_of_freedom() const {
  double sum = 0;
  for (const double clusters : stratum_sizes) sum += std::max(clusters - 1, 0.0);
  return sum;
}

void ClusterDesign::standardise(std::span<double> sums, std::size_t width) const {
  std::vector<double> totals(stratum_sizes.size() * width);
  for (std::size_t c = 0; c < size(); ++c) {
    for (std::size_t j = 0; j < width; ++j) totals[stratum[c] * width + j] += sums[c * width + j];
  }
  for (std::size_t c = 0; c < size(); ++c) {
    const double clusters = stratum_sizes[stratum[c]];
    const double equal = copies.empty() ? 1 : copies[c];
    const bool counts = clusters > 1 && equal > 0;
    const double scale = counts ? std::sqrt(allowance * clusters / ((clusters - 1) * equal)) : 0;
    const double share = counts ? equal / clusters : 0;
    for (std::size_t j = 0; j < width; ++j)
      sums[c * width + j] = scale * (sums[c * width + j] - share * totals[stratum[c] * width + j]);
  }
}

void ClusterDesign::add_variances(std::span<double> sums, std::size_t width, double* variances) const {
  standardise(sums, width);
  for (std::size_t c = 0; c < size(); ++c) {
    for (std::size_t j = 0; j < width; ++j) variances[j] += sums[c * width + j] * sums[c * width + j];
  }
}

}  // namespace hopfit
