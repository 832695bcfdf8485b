#include "data/serial_correlation.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace hopfit {
namespace {

// Copies of one column with holes, which keeps its level with probability `memory` and else draws a new one.
// Its correlation at lag k is memory^k.
Dataset sticky_copies(std::size_t copies, double memory) {
  constexpr std::size_t kRows = 10'000;
  std::mt19937 random(1);
  std::vector<Level> values;
  for (Level level = 0; values.size() < kRows;) {
    if (!std::bernoulli_distribution(memory)(random)) level = random() % 3;
    values.push_back(random() % 20 == 0 ? kMissingLevel : level);
  }
  Columns columns(kRows);
  for (std::size_t v = 0; v < copies; ++v) columns.add(3, values);
  return {std::vector<Variable>(copies), kRows, {}, std::make_shared<ColumnsInMemory>(columns)};
}

TEST(SerialCorrelation, FollowsAMarkovChain) {
  const SerialCorrelation found = measure_serial_correlation(sticky_copies(1, 0.6), 1);
  for (int lag = 1; lag <= 20; ++lag) EXPECT_NEAR(found.by_lag[lag - 1], std::pow(0.6, lag), 0.04);
}

TEST(SerialCorrelation, CountsCopiesOfAVariableOnceInItsNoise) {
  const SerialCorrelation found = measure_serial_correlation(sticky_copies(9, 0), 1);
  const double expected = std::sqrt(0.5 / (10'000 * 0.95 * 0.95));  // (1/3)(2/3) / (2/3)^2 over the pairs
  EXPECT_NEAR(found.noise, expected, 0.2 * expected);
  EXPECT_NEAR(found.by_lag[0], 0, 3 * expected);
}

}  // namespace
}  // namespace hopfit
