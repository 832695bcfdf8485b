#pragma once

#include <cstdint>

#include "inference/random.hpp"
#include "inference/row_block.hpp"
#include "model/shards.hpp"

namespace hopfit {

/// Some consecutive blocks of rows.
struct RowShard {
  std::size_t first_block = 0;
  Columns rows;

  /// The seed that gives its blocks, counted from 0, the numbers that `seed` gives them among all rows.
  std::uint64_t own_seed(std::uint64_t seed) const { return stream_from(seed, first_block); }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(first_block, rows);
  }
};

/// Cuts rows into shards for work that treats each block alone, so the cuts change no result.
class RowShards {
 public:
  /// Keeps a reference to `all`, which need have no column.
  RowShards(const Columns& all, double seconds_a_block, std::size_t least_blocks = 1);

  const Shards& shards() const { return shards_; }
  /// The same, but they go into the checkpoint if there is one.
  Shards logged_shards() const;
  std::size_t first_block(std::size_t shard) const { return shard * blocks_each_; }
  RowShard cut(std::size_t shard) const;

 private:
  const Columns& all_;
  std::size_t blocks_each_;
  Shards shards_;
};

/// Roughly how many times as long a block takes if its missing values, should there be any, are solved row by
/// row.
double slowing_by_gaps(const Columns& data);

}  // namespace hopfit
