#include "estimate/cholesky.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace hopfit {
namespace {

TEST(Cholesky, SolvesAndInvertsAtAwkwardSizes) {
  std::mt19937 random(1);
  Cholesky cholesky;
  PaddedMatrix root;
  PaddedMatrix inverse;
  for (const std::size_t size : {1, 3, 8, 9, 25, 50, 64, 101, 331}) {
    // A = diag(d) + u u', whose inverse and determinant have closed forms.
    std::vector<double> d(size);
    std::vector<double> u(size);
    double denominator = 1;
    double log_determinant = 0;
    PaddedMatrix& matrix = cholesky.reset(size);
    for (std::size_t j = 0; j < size; ++j) {
      d[j] = 1 + random() % 7;
      u[j] = std::normal_distribution()(random);
      denominator += u[j] * u[j] / d[j];
      log_determinant += std::log(d[j]);
      for (std::size_t i = 0; i <= j; ++i) matrix[i][j] = u[i] * u[j] + (i == j ? d[j] : 0);
    }
    const auto expected = [&](std::size_t i, std::size_t j) {
      return ((i == j ? 1 : 0) - u[i] * u[j] / d[j] / denominator) / d[i];
    };
    ASSERT_TRUE(cholesky.factor(0));
    EXPECT_NEAR(cholesky.log_determinant(), log_determinant + std::log(denominator), 1e-10);
    std::vector<double> x(size);
    x[size / 2] = 1;
    cholesky.solve(x);
    for (std::size_t i = 0; i < size; ++i) ASSERT_NEAR(x[i], expected(i, size / 2), 1e-12);
    const std::size_t skipped = size / 3;
    cholesky.inverse_root(size - skipped, root);
    inverse.reset(size - skipped);
    add_gram(root, 0, inverse);
    for (std::size_t j = 0; j < inverse.size(); ++j) {
      for (std::size_t i = 0; i <= j; ++i)
        ASSERT_NEAR(inverse[i][j], expected(skipped + i, skipped + j), 1e-12);
    }
  }
  cholesky.reset(2)[0][0] = 1;
  EXPECT_FALSE(cholesky.factor(0));
}

}  // namespace
}  // namespace hopfit
