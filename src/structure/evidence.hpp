#pragma once

#include <cmath>

// Tests of different sizes are compared by their evidence: minus the natural logarithm of the p-value.
namespace hopfit {

/// -log P(chi-square with `df` degrees of freedom > `chi_square`), which never overflows. `df` is whole.
double evidence_of(double chi_square, double df);
/// The same where the statistic's scale was estimated on `scale_df` degrees of freedom, so that its ratio to
/// `df` has an F distribution.
double evidence_of(double chi_square, double df, double scale_df);

/// A test of one term, and of its linear-by-linear trend where the levels have an order.
struct TermTest {
  double chi_square = 0, df = 0;
  double trend = -1;  ///< a chi-square on one degree of freedom; negative if there is no such test

  /// Of the better of the two tests, less Bonferroni's charge for the choice.
  double evidence(double scale_df = HUGE_VAL) const;
  TermTest scaled(double factor) const {
    return {factor * chi_square, df, trend < 0 ? trend : factor * trend};
  }
};

/// 2 [O log(O / E) - (O - E)]: a cell's share of the likelihood-ratio statistic.
double cell_deviance(double observed, double expected);

}  // namespace hopfit
