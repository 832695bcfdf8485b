#pragma once

#include <cstdint>
#include <vector>

#include "data/dataset.hpp"

namespace hopfit {

/// How much more often rows that lie k apart agree than chance would have it. For one variable that is
/// Cohen's kappa, which for two levels is the autocorrelation.
struct SerialCorrelation {
  std::vector<double> by_lag;  ///< the mean over the variables, for k = 1, 2, ...
  double noise = 0;            ///< its standard deviation when the rows are shuffled
  VariableId strongest = 0;    ///< the variable with the largest correlation at lag 1, in either direction
  double strongest_correlation = 0;
  double strongest_noise = 0;           ///< that one's standard deviation when the rows are shuffled
  std::size_t rows = 0, variables = 0;  ///< how many were looked at
};

/// The column in which to count agreement. Neighbours in a finely measured series are close and seldom equal,
/// so a variable with scores, or with many levels in order, is cut at its median. That column is added to
/// `halves`, whose rows are the first of `column`.
Column comparable_column(const Variable& variable, const Column& column, Columns& halves);

/// One column's correlation at each of these lags, in its first rows. It is 0 for a constant.
std::vector<double> kappas_at(const Column& column, std::size_t rows, std::span<const std::size_t> lags);

/// Looks at the first 65,536 rows of up to 256 evenly spaced variables, and ignores the rows' weights.
/// `by_lag` is empty if there are under 30 rows, or if no variable varies.
SerialCorrelation measure_serial_correlation(const Dataset& data, std::uint64_t seed);

}  // namespace hopfit
