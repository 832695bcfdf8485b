#pragma once

#include <cstdint>
#include <functional>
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
  /// From now on only these values change: a plane for each variable.
  void free_only(std::vector<BlockPlane> values) { free_ = std::move(values); }
  /// Keeps a variable as it is.
  void hold(VariableId v);
  bool holds(VariableId v) const { return !free_.empty() && !free_[v].any(); }
  /// Keeps each variable at its level in `evidence`, unless that is kMissingLevel.
  void clamp(std::span<const Level> evidence);

  /// Draws the free cells uniformly.
  void randomise() { resample(true); }
  void sweep(int sweeps);
  /// A new seed each time, for moves of the caller's own.
  std::uint64_t next_seed();
  const FullConditionals& conditionals() const { return *conditionals_; }

  /// The chains that are at `level`.
  BlockPlane at(VariableId v, std::uint32_t level) const;
  Level level(VariableId v, std::size_t row) const {
    const std::uint32_t* first = &conditionals_->first_plane[v];
    std::uint32_t found = 0;
    for (std::uint32_t p = first[0]; p < first[1]; ++p) found += planes_[p].test(row) * (p + 1 - first[0]);
    return static_cast<Level>(found);
  }
  void set_level(VariableId v, std::size_t row, Level level);
  void set_level(VariableId v, const BlockPlane& rows, Level level);
  /// The planes in the layout of FullConditionals, with room for its products.
  std::span<BlockPlane> planes() { return planes_; }
  void store(BlockColumns& out) const;

 private:
  void resample(bool uniform);

  const FullConditionals* conditionals_;
  std::size_t block_;
  std::uint64_t seed_;
  std::uint64_t seeds_used_ = 0;
  std::vector<BlockPlane> planes_;
  std::vector<BlockPlane> free_;  // one a variable; empty if every cell is free
};

/// Collects the rows that run(chains, block) leaves in each block's chains, on all threads.
Columns run_chains(const FullConditionals& conditionals, std::size_t rows, std::uint64_t seed,
                   const std::function<void(GibbsChains&, std::size_t)>& run);

}  // namespace hopfit
