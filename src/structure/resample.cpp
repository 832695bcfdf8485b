#include "structure/resample.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "data/cluster_design.hpp"

namespace hopfit {
namespace {

constexpr std::uint32_t kNotDrawn = ~0U;

// Each cluster's new number. A stratum's share is rounded up or down at random.
std::vector<std::uint32_t> draw_clusters(const ClusterDesign& design, double share, std::mt19937_64& random) {
  std::uniform_real_distribution<double> uniform;
  std::vector<double> unvisited = design.stratum_sizes;
  std::vector<double> wanted(unvisited.size());
  std::ranges::transform(unvisited, wanted.begin(),
                         [&](double size) { return std::floor(share * size + uniform(random)); });
  std::vector<std::uint32_t> numbers(design.size(), kNotDrawn);
  std::uint32_t drawn = 0;
  for (std::size_t c = 0; c < design.size(); ++c) {
    const std::uint32_t stratum = design.stratum[c];
    if (uniform(random) * unvisited[stratum]-- >= wanted[stratum]) continue;
    --wanted[stratum];
    numbers[c] = drawn++;
  }
  return numbers;
}

double thinned(double count, double share, std::mt19937_64& random) {
  if (count <= 1) return std::bernoulli_distribution(share)(random) ? count : 0;
  return static_cast<double>(std::binomial_distribution(static_cast<std::int64_t>(count), share)(random));
}

}  // namespace

Subsample draw_share(const Columns& columns, const RowWeights& weights, double share, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const bool has_clusters = !weights.clusters.empty();
  const std::vector<std::uint32_t> numbers =
      has_clusters ? draw_clusters(ClusterDesign(columns.rows(), weights), share, random)
                   : std::vector<std::uint32_t>();
  RowWeights drawn;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < columns.rows(); ++row) {
    double count = weights.counts.empty() ? 1 : weights.counts[row];
    if (!has_clusters) count = thinned(count, share, random);
    if (has_clusters ? numbers[weights.clusters[row]] == kNotDrawn : count == 0) continue;
    rows.push_back(row);
    drawn.add_like(weights, row);
    if (!weights.counts.empty()) drawn.counts.push_back(count);
  }
  for (std::uint32_t& cluster : drawn.clusters) cluster = numbers[cluster];
  drawn.strata.clear();
  Subsample subsample{Columns(rows.size()), std::move(drawn)};
  for (std::size_t v = 0; v < columns.size(); ++v) subsample.columns.add_rows_of(columns[v], rows);
  return subsample;
}

}  // namespace hopfit
