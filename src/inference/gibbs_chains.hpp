#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

namespace hopfit {

/// A block of 512 independent Gibbs chains, one a row. Its course depends only on the seed and the block.
/// The conditionals must outlive it; they may be replaced by others with the same terms.
class GibbsChains {
 public:
  /// Every cell is free, and at its baseline.
  GibbsChains(const FullConditionals& conditionals, std::uint64_t seed, std::size_t block);

  /// Takes the block's rows from `columns`, where a missing value counts as the baseline.
  void load(const Columns& columns);
  /// From now on only the cells that are missing from `columns` change.
  void free_only_missing(const Columns& columns);
  /// Keeps a variable as it is.
  void hold(VariableId v);
  /// Keeps each variable at its level in `evidence`, unless that is kMissingLevel.
  void clamp(std::span<const Level> evidence);

  /// Draws the free cells uniformly.
  void randomise() { resample(true); }
  void sweep(int sweeps);

  /// The chains that are at `level`.
  BlockPlane at(VariableId v, std::uint32_t level) const;
  /// The planes in the layout of FullConditionals, with room for its products.
  std::span<BlockPlane> planes() { return planes_; }
  void store(BlockColumns& out) const;

 private:
  void resample(bool uniform);

  const FullConditionals* conditionals_;
  std::size_t block_;
  std::uint64_t seed_;
  std::uint64_t sweeps_done_ = 0;
  std::vector<BlockPlane> planes_;
  std::vector<BlockPlane> free_;  // one a variable; empty if every cell is free
};

}  // namespace hopfit
