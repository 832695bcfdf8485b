#include "estimate/prior.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace hopfit {
namespace {

TEST(Prior, CurvatureIsTheDerivativeOfTheGradient) {
  const TermSet terms = TermSet::generated_by({3, 2, 4, 3, 2}, {{0, 1, 2, 3}, {2, 4}, {1, 3, 4}});
  const Frequencies uniform = uniform_frequencies(terms);
  for (const TermId first_term : {0, 2}) {
    GaussianPrior prior;
    prior.assign(terms, uniform, first_term, 0, std::array{3U, 9U, 7U, 12U, 5U});
    prior.make_gaussian();
    const std::size_t skipped = terms.offset(first_term);
    PaddedMatrix matrix;
    matrix.reset(terms.parameter_count() - skipped);
    prior.add_curvature(matrix);
    for (std::size_t j = 0; j < matrix.size(); ++j) {
      std::vector<double> column(terms.parameter_count());
      column[skipped + j] = 1;
      prior.apply(column);
      for (std::size_t i = 0; i <= j; ++i)
        ASSERT_NEAR(matrix[i][j], column[skipped + i], 1e-13) << i << " " << j;
    }
  }
}

// For two binary variables, q is L t^2 / 4 for the log odds ratio t.
TEST(Prior, TheDefaultHasHeavyTailsAndARidgeHasNot) {
  const TermSet terms = TermSet::generated_by({2, 2}, {{0, 1}});
  const Frequencies uniform = uniform_frequencies(terms);
  for (const double ridge : {0.0, 10.0}) {
    GaussianPrior prior;
    prior.assign(terms, uniform, 2, ridge, std::array{40U, 40U});
    std::vector<double> x{1, -3, 4};
    const double weight = ridge > 0 ? 1 : 16.0 / 56;
    EXPECT_NEAR(prior.apply(x), ridge > 0 ? 20 : 8 * std::log(56.0 / 16), 1e-12);
    EXPECT_NEAR(x[2], weight * 10, 1e-12);
    PaddedMatrix matrix;
    matrix.reset(1);
    prior.add_curvature(matrix);
    EXPECT_NEAR(matrix[0][0], weight * 2.5, 1e-12);
    EXPECT_NEAR(prior.curvature_along(x = {0, 0, 2}), weight * 10, 1e-12);
  }
}

TEST(Prior, TheDefaultsGradientIsThatOfItsPenalty) {
  const TermSet terms = TermSet::generated_by({3, 2, 4}, {{0, 1, 2}});
  const Frequencies uniform = uniform_frequencies(terms);
  GaussianPrior prior;
  prior.assign(terms, uniform, 0, 0, std::array{9U, 30U, 12U});
  std::vector<double> x(terms.parameter_count());
  for (std::size_t j = 0; j < x.size(); ++j) x[j] = 5 * std::sin(static_cast<double>(j * j));
  std::vector<double> gradient = x;
  prior.apply(gradient);
  for (std::size_t j = 0; j < x.size(); ++j) {
    std::vector<double> above = x;
    std::vector<double> below = x;
    above[j] += 1e-5;
    below[j] -= 1e-5;
    EXPECT_NEAR((prior.apply(above) - prior.apply(below)) / 2e-5, gradient[j], 1e-7) << j;
  }
}

}  // namespace
}  // namespace hopfit
