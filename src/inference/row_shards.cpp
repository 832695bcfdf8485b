#include "inference/row_shards.hpp"

#include <algorithm>

namespace hopfit {

RowShards::RowShards(const Columns& all, double seconds_a_block, std::size_t least_blocks) : all_(all) {
  constexpr std::size_t kMostShards = 4096;
  constexpr double kLeastSeconds = 1e-3;
  const std::size_t blocks = block_count(all.rows());
  blocks_each_ = 1 + std::max({blocks / kMostShards,
                               static_cast<std::size_t>(kLeastSeconds / seconds_a_block), least_blocks - 1});
  shards_ = {(blocks + blocks_each_ - 1) / blocks_each_, static_cast<double>(blocks) * seconds_a_block};
}

Shards RowShards::logged_shards() const {
  Shards shards = shards_;
  shards.is_logged = keeps_checkpoint();
  return shards;
}

RowShard RowShards::cut(std::size_t shard) const {
  if (shards_.count == 1) return {0, all_};
  const std::size_t first = first_block(shard);
  Columns rows(std::min(blocks_each_ * kBlockRows, all_.rows() - first * kBlockRows));
  if (all_.size() == 0) return {first, std::move(rows)};
  const std::size_t words = plane_words(rows.rows());
  Word* next = rows.add_unfilled({&all_[0], all_.size()}).data();
  for (std::size_t c = 0; c < all_.size(); ++c) {
    for (std::uint32_t plane = 0; plane * words < rows[c].word_count(); ++plane)
      next = copy_blocks(all_[c].plane(plane) + first * kBlockWords, words, next);
  }
  return {first, std::move(rows)};
}

double slowing_by_gaps(const Columns& data) {
  for (std::size_t c = 0; c < data.size(); ++c) {
    if (data[c].has_missing) return 50;
  }
  return 1;
}

}  // namespace hopfit
