#pragma once

#include <cstdint>
#include <vector>

#include "inference/exact_inference.hpp"

namespace hopfit {

/// Features that are each the indicator of some cells of one factor.
struct CellFeatures {
  std::vector<std::uint32_t> factors;
  Ragged<std::uint32_t> cells;
};

/// Adds E[f g] for every two features to a matrix's upper triangle, diagonal included, on all threads.
///
/// A feature's mean given each separator goes up the tree. At each node its product with the probabilities
/// goes down the branches that come later, so a pair is met once. That costs about two multiply-adds a
/// feature for half of the cells.
void add_feature_products(const JunctionTree& tree, const CalibratedTree& calibrated,
                          const CellFeatures& features, double* matrix, std::size_t stride);

}  // namespace hopfit
