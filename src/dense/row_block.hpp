#pragma once

#include <cstdint>
#include <vector>

#include "dense/tiling.hpp"

namespace hopfit {

/// A matrix of zeros and ones, as lists of the ones' columns.
struct IndexLists {
  /// From a list for each row. They are ordered by length, so that the processor foresees where each ends.
  static IndexLists by_length(const Ragged<std::uint16_t>& rows);

  Ragged<std::uint16_t> lists;
  std::vector<std::uint32_t> rows;  ///< by list
};

/// A rank's copy of some rows. The columns are in the tiling's order.
struct Slab {
  Slab() = default;
  Slab(const PairwiseProblem& problem, const DenseTiling& tiling, std::size_t slab);

  Columns columns;
  std::vector<double> weights;  ///< empty if all are 1

  template <class Archive>
  void transfer(Archive& archive) {
    archive(columns, weights);
  }
};

/// Up to kDenseRows rows, as the kernels read them. The matrix of rows by codes is held both ways round.
struct DenseBlock {
  static constexpr std::uint8_t kMissing = 255;
  static constexpr std::size_t kRowsAtOnce = 32;

  DenseBlock() = default;
  DenseBlock(const Slab& slab, std::size_t first_row, const DenseTiling& tiling);

  const std::uint8_t* symbols_of(const SiteTile& tile) const { return &symbols[tile.first_lane * rows]; }

  std::size_t rows = 0;               ///< padded to kRowsAtOnce with missing values
  std::vector<double> weights;        ///< by row
  std::vector<std::uint8_t> symbols;  ///< by tile, then row, then lane
  IndexLists rows_with_code;
  std::vector<IndexLists> codes_of_row;  ///< for each kBlockCodes codes, counted from their first
};

}  // namespace hopfit
