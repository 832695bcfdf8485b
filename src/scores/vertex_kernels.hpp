#pragma once

#include <cstddef>

// The arithmetic of a block of rows, in wider vectors than a portable build gives Eigen.
namespace hopfit {

/// Columns of `rows` numbers, end to end.
struct ColumnBlock {
  const double* data;
  std::size_t rows, count;
};

/// Sets `out`, one column, to the block times these coefficients.
void combine_columns(ColumnBlock block, const double* coefficients, double* out);

/// Adds a'b to a matrix whose columns start `stride` apart.
void add_cross_products(ColumnBlock a, ColumnBlock b, double* out, std::size_t stride);

/// For each row of logits: its levels' probabilities, its highest logit, and the log of the sum of their
/// exponentials once that is taken off.
void normalise_logits(ColumnBlock logits, double* probabilities, double* highest, double* log_sums);

}  // namespace hopfit
