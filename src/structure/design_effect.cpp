#include "structure/design_effect.hpp"

#include <algorithm>
#include <numeric>

#include "data/bit_kernels.hpp"

namespace hopfit {

// Clusters of unequal sizes count as fewer, by Kish's rule.
DesignEffect::DesignEffect(std::size_t rows, const RowWeights& weights)
    : is_serial_(weights.order == RowOrder::kSerial) {
  if (weights.clusters.empty()) return;
  weighting_ = Weighting(rows, weights);
  ClusterDesign& design = weighting_.design;
  design.allowance = 1;  // the F tail allows for few clusters
  std::vector<double> sizes(design.size());
  for (std::size_t row = 0; row < rows; ++row) sizes[design.of_row[row]] += weight(row);
  const double effective =
      std::pow(weighting_.total(), 2) / std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
  degrees_of_freedom_ = std::max(1.0, std::min(design.degrees_of_freedom(), effective - 1));
}

double DesignEffect::of(std::span<const double> gains, const Word* rows) const {
  if (!applies()) return 1;
  double total = 0;
  double sum = 0;
  for_each_row(rows, weighting_.used.size(), [&](std::size_t row) {
    total += weight(row);
    sum += weight(row) * gains[row];
  });
  const double mean = sum / total;
  std::vector<double> by_cluster(weighting_.design.size());
  double if_independent = 0;
  for_each_row(rows, weighting_.used.size(), [&](std::size_t row) {
    const double excess = gains[row] - mean;
    by_cluster[weighting_.design.of_row[row]] += weight(row) * excess;
    if_independent += weight(row) * excess * excess;
  });
  double variance = 0;
  weighting_.design.add_variances(by_cluster, 1, &variance);
  if (is_serial_) {  // the blocks of a short series still depend on their neighbours
    const double adjacent =
        std::inner_product(by_cluster.begin() + 1, by_cluster.end(), by_cluster.begin(), 0.0);
    variance += 2 * std::max(adjacent, 0.0);
  }
  return variance > if_independent && if_independent > 0 ? variance / if_independent : 1;
}

}  // namespace hopfit
