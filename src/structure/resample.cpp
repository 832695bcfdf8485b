#include "structure/resample.hpp"

#include <random>

namespace hopfit {

// A multinomial draw: each row takes a binomial share of the draws that are left.
RowWeights resample(std::size_t rows, const RowWeights& weights, std::uint64_t seed) {
  RowWeights drawn{weights.counts, weights.survey};
  drawn.counts.resize(rows, 1);
  for (std::size_t row = 0; row < weights.survey.size(); ++row)
    drawn.counts[row] *= weights.survey[row] > 0 ? 1 : 0;
  double unvisited = std::accumulate(drawn.counts.begin(), drawn.counts.end(), 0.0);
  auto draws = static_cast<std::int64_t>(unvisited);
  std::mt19937_64 random(seed);
  for (double& count : drawn.counts) {
    if (count == 0) continue;
    const std::int64_t share =
        count >= unvisited ? draws : std::binomial_distribution(draws, count / unvisited)(random);
    unvisited -= count;
    draws -= share;
    count = static_cast<double>(share);
  }
  return drawn;
}

}  // namespace hopfit
