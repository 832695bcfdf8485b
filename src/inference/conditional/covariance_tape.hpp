#pragma once

#include <cstdint>
#include <vector>

#include "data/aligned.hpp"
#include "inference/conditional/conditional_plan.hpp"

namespace hopfit {

/// Straight-line arithmetic that gives the covariance of every two features in each pattern, from what the
/// two passes of inference leave in the slots. Each line is a sum of products of slots.
///
/// Each feature's expectation given a separator is carried up the tree. Two features meet at one node, where
/// they are independent given its variables. Terms known to be zero are left out when the tape is made.
struct CovarianceTape {
  struct Product {
    Slot left, right;
  };

  /// Features that have the same covariates: those of one factor, or of all that have only the constant.
  struct Band : ConditionalPlan::Factor {
    std::vector<Slot> totals;  ///< by feature: the pattern's count times its mean
    std::vector<Slot> minus_means;

    /// Scattering skips the constant's group if there is another, since that one's sums add up to it.
    std::size_t first_scattered_group() const { return group_ends.size() > 1 ? 1 : 0; }
  };

  /// How a block is summed over the patterns.
  enum class Way : std::uint8_t {
    kDots,     ///< each sum is a dot product across patterns
    kScatter,  ///< where few covariates hold at once: a pattern adds the whole block to the sums of its own
    kKeyed,    ///< where many do: see keyed_sums-inl.hpp
  };
  static constexpr std::size_t kKeyBits = 6;
  static constexpr std::size_t kStretch = 2048;  ///< patterns whose keyed entries are kept at once

  /// The covariances of two bands' features: row by row, and only the lower triangle if they are the same.
  /// Each is to be summed over the patterns, once for each pair of the bands' covariates.
  struct Block {
    std::uint32_t row_band, column_band;
    std::uint32_t first_entry, entries;
    Way way = Way::kDots;
    std::size_t first_sum = 0;
    std::size_t first_keyed = 0;  ///< among the keyed blocks' entries

    bool diagonal() const { return row_band == column_band; }
    /// The distance between two scattered sums.
    std::size_t padded_entries() const { return whole_octets(entries); }
  };

  explicit CovarianceTape(const ConditionalPlan& plan);

  /// The caller sets it to -1 / the pattern's count. Line i is the slot i + 1 after it.
  Slot minus_inverse_count;
  Ragged<Product> lines;
  Ragged<Product> entries;  ///< count * the mean of two features' product; the means' own product is implied
  std::vector<Band> bands;
  std::vector<Block> blocks;
  std::size_t sum_count = 0;
  std::size_t largest_scatter = 0;  ///< in padded entries; zero if no block scatters
  std::size_t keyed_entries = 0;

  /// The block's band with more covariates, and the other.
  std::pair<const Band&, const Band&> longer_first(const Block& block) const {
    const Band& rows = bands[block.row_band];
    const Band& columns = bands[block.column_band];
    if (rows.covariates.size() >= columns.covariates.size()) return {rows, columns};
    return {columns, rows};
  }
  Slot line_slot(std::size_t line) const { return minus_inverse_count + 1 + static_cast<Slot>(line); }
  Slot slot_count() const { return line_slot(lines.size()); }
};

/// Copies the blocks' sums, which it changes, to the upper triangle of the information matrix.
void unpack_information(const CovarianceTape& tape, double* sums, double* matrix, std::size_t stride);

}  // namespace hopfit
