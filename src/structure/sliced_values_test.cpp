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

TEST(SlicedValues, SumByKeysLikePlainLoops) {
  constexpr std::size_t kWords = 136, kPlanes = 13, kValues = 19, kFirst = 2, kStride = kFirst + kPlanes;
  std::mt19937_64 random(1);
  std::vector<std::vector<Word>> bits(kPlanes, std::vector<Word>(kWords));
  std::vector<std::vector<float>> values(kValues, std::vector<float>(64 * kWords));
  std::vector<double> expected(kValues * kStride);
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < 64 * kWords; ++row) {
    const std::size_t plane = random() % (kPlanes + 1);
    if (plane == kPlanes) continue;
    rows.push_back(row);
    bits[plane][row / 64] |= Word{1} << row % 64;
    for (std::size_t k = 0; k < kValues; ++k)  // whole numbers up to 7 are not rounded
      expected[k * kStride + kFirst + plane] += values[k][row] = static_cast<float>(random() % 15) - 7;
  }
  std::vector<const Word*> planes(kPlanes);
  std::ranges::transform(bits, planes.begin(), [](const auto& plane) { return plane.data(); });
  const std::array keyed{KeyedPlanes(planes, kFirst, kWords)};
  testing::at_each_vector_width([&] {
    std::vector<SlicedValues> sliced(kValues);
    for (std::size_t k = 0; k < kValues; ++k) sliced[k].assign(values[k], 1);
    std::vector<double> sums(expected.size());
    SlicedValues::sum(sliced, keyed, sums.data(), kStride);
    EXPECT_EQ(sums, expected);
    std::ranges::fill(sums, 0);
    for (std::size_t k = 0; k < kValues; ++k) sliced[k].sum(keyed[0], rows, &sums[k * kStride + kFirst]);
    EXPECT_EQ(sums, expected);
  });
}

}  // namespace
}  // namespace hopfit
