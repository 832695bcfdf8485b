#include "estimate/prior.hpp"

#include <gtest/gtest.h>

#include <array>

namespace hopfit {
namespace {

TEST(Prior, CurvatureIsTheDerivativeOfTheGradient) {
  const TermSet terms = TermSet::generated_by({3, 2, 4, 3, 2}, {{0, 1, 2, 3}, {2, 4}, {1, 3, 4}});
  const Frequencies uniform = uniform_frequencies(terms);
  for (const TermId first_term : {0, 2}) {
    GaussianPrior prior;
    prior.assign(terms, uniform, first_term, 0, std::array{3U, 9U, 7U, 12U, 5U});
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

}  // namespace
}  // namespace hopfit
