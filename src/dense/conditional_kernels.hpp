#pragma once

#include <cstddef>
#include <cstdint>

#include "dense/row_block.hpp"

// Each is for float and double. A width is a whole number of vectors of kVectorBytes.
namespace hopfit {

template <class Real>
struct StridedRows {
  Real* data;
  std::size_t stride;

  Real* operator[](std::size_t row) const { return data + row * stride; }
};

/// The shape of a product: out has `rows` of `width`, each a sum of `depth` terms.
struct ProductShape {
  std::size_t rows, depth, width;
};

/// One tile's logits in one block of rows.
template <class Real>
struct TileLogits {
  const SiteTile& tile;
  const DenseBlock& block;
  const Real* symbols;  ///< of each column; -1 for padding
  Real* values;
};

template <class Real>
struct ConditionalKernels {
  /// Adds that matrix times `from` to `out`. Nearly all the time goes here: it takes
  /// tables to logits, and residuals to the tables' gradient.
  static void add_listed_rows(const IndexLists& lists, const Real* from, std::size_t width, Real* out);
  /// Replaces logits by the weighted residuals p - 1[observed], and returns the negative log-likelihood.
  static double to_residuals(const TileLogits<Real>& logits);
  /// Replaces each row of logits by its odds against the largest.
  static void to_odds(Real* logits, std::size_t rows, std::size_t width);
  /// out[r][c] = sum_k left[r][k] right[k][c]
  static void multiply(StridedRows<const Real> left, StridedRows<const Real> right, ProductShape shape,
                       StridedRows<Real> out);
  /// The same for each of a tile's sites: out[r][c] = sum_k left[r][k lanes + c % lanes] right[k][c]
  static void multiply_by_lane(StridedRows<const Real> left, StridedRows<const Real> right,
                               ProductShape shape, std::size_t lanes, StridedRows<Real> out);
};

}  // namespace hopfit
