#include "structure/sliced_values.hpp"
#include "testing/vector_widths.hpp"

// clang-format off
// clang-format on

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace hopfit {
namespace {

void expect_sums_near_plain_ones(std::size_t rows, double step) {
  std::mt19937_64 random(rows);
  std::vector<Word> some(plane_words(rows));
  std::vector<Word> others(some.size());
  for (Word& word : some) word = random();
  for (Word& word : others) word = random();
  std::vector<float> values(64 * some.size());
  for (std::size_t row = 0; row < rows; ++row) values[row] = row % 3 == 0 ? 1.0F : -0.31F;
  double on_some = 0;
  double on_both = 0;
  for_each_row(some.data(), some.size(), [&](std::size_t row) {
    on_some += values[row];
    on_both += (others[row / 64] >> row % 64 & 1) != 0 ? values[row] : 0;
  });

  SlicedValues sliced;
  SlicedValues masked;
  sliced.assign(values, step);
  masked.assign(sliced, others.data());
  const std::array<const Word*, 1> planes{some.data()};
  const double tolerance = 2 * step * std::sqrt(rows);  // a row's error has a deviation of at most step / 2
  double sum = 0;
  sliced.sum(planes, &sum);
  EXPECT_NEAR(sum, on_some, tolerance);
  masked.sum(planes, &sum);
  EXPECT_NEAR(sum, on_both, tolerance);
}

TEST(SlicedValues, SumWithoutBiasOnEveryInstructionSet) {
  testing::at_each_vector_width([&] {
    for (const std::size_t rows : {1, 513, 200'001}) {
      for (const double step : {0.15, 0.01, 0.001, 0.0001}) expect_sums_near_plain_ones(rows, step);
    }
  });
}

}  // namespace
}  // namespace hopfit
