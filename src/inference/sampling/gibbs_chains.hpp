#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "inference/sampling/gibbs_kernels.hpp"

namespace hopfit {

/// A block of 512 independent Gibbs chains, one a row. Its course depends only on the seed and the block.
/// The conditionals must outlive it; they may be replaced by others with the same terms.
class GibbsChains {
 public:
  /// The fewest rows that a block can run.
  static constexpr std::size_t kNarrow = 64;

  /// Every cell is free, and at its baseline. Only the first `rows` run, a multiple of kNarrow.
  GibbsChains(const FullConditionals& conditionals, std::uint64_t seed, std::size_t block,
              std::size_t rows = kBlockRows);

  std::size_t rows() const { return rows_; }
  BlockPlane running() const { return BlockPlane::rows_before(rows_, 0); }
  /// Makes rows that are `streams` apart share their random numbers. It is a power of two, from 16.
  void couple(std::size_t streams) { streams_ = streams; }
  std::size_t streams() const { return streams_; }

  /// Takes the block's rows from `columns`, where a missing value counts as the baseline.
  void load(const Columns& columns);
  /// From now on only these values change: a plane for each variable.
  void free_only(std::vector<BlockPlane> values) { free_ = std::move(values); }
  /// Keeps a variable as it is.
  void hold(VariableId v);
  /// The running rows in which it can change.
  BlockPlane free(VariableId v) const { return free_.empty() ? running() : free_[v] & running(); }
  bool holds_any() const { return !free_.empty(); }
  /// Keeps each variable at its level in `evidence`, unless that is kMissingLevel.
  void clamp(std::span<const Level> evidence);

  /// Draws the free cells uniformly.
  void randomise() { resample_block(next_pass(), true); }
  void sweep(int sweeps);
  /// A new seed each time, for moves of the caller's own.
  std::uint64_t next_seed();
  /// The same, with all else that a kernel needs.
  ChainBlock next_pass();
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
  /// Those of one variable.
  std::span<BlockPlane> planes(VariableId v) {
    return planes().subspan(conditionals_->first_plane[v], conditionals_->levels(v) - 1);
  }
  std::span<const BlockPlane> planes(VariableId v) const {
    return std::span(planes_).subspan(conditionals_->first_plane[v], conditionals_->levels(v) - 1);
  }
  void store(BlockColumns& out) const;
  /// The running rows of a block 0.
  Columns columns() const;

  /// What sweeps change.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(seeds_used_, planes_);
  }

 private:
  ChainBlock pass_with(std::uint64_t seed);

  const FullConditionals* conditionals_;
  std::size_t block_, rows_, streams_ = kBlockRows;
  std::uint64_t seed_;
  std::uint64_t seeds_used_ = 0;
  std::vector<BlockPlane> planes_;
  std::vector<BlockPlane> free_;  // one a variable; empty if every cell is free
};

/// Collects the rows that run(chains, block) leaves in each block's chains, on all threads.
Columns run_chains(const FullConditionals& conditionals, std::size_t rows, std::uint64_t seed,
                   const std::function<void(GibbsChains&, std::size_t)>& run);

}  // namespace hopfit
