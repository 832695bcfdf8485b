#include "inference/row_block.hpp"

#include <algorithm>

#include "data/bit_kernels.hpp"

namespace hopfit {

BlockPlane BlockPlane::rows_before(std::size_t rows, std::size_t block) {
  BlockPlane plane{};
  for (std::size_t w = 0, row = block * kBlockRows; w < kBlockWords && row < rows; ++w, row += 64) {
    plane[w] = rows - row >= 64 ? ~Word{0} : (Word{1} << (rows - row)) - 1;
  }
  return plane;
}

BlockPlane BlockPlane::missing_from(const Column& column, std::size_t block) {
  BlockPlane plane{};
  if (column.has_missing) std::copy_n(column.missing() + block * kBlockWords, kBlockWords, plane.begin());
  return plane;
}

std::uint32_t BlockPlane::count() const {
  return static_cast<std::uint32_t>(sum_common_rows(std::array{data()}, kBlockWords, nullptr));
}

std::vector<BlockPlane> missing_values(const Columns& columns, std::size_t block) {
  std::vector<BlockPlane> planes(columns.size());
  for (std::size_t v = 0; v < planes.size(); ++v) {
    if (columns[v].levels > 1) planes[v] = BlockPlane::missing_from(columns[v], block);
  }
  return planes;
}

BlockColumns::BlockColumns(std::span<const std::uint32_t> levels, std::size_t rows, Start start)
    : columns_(rows) {
  std::vector<Column> shapes(levels.size());
  for (std::size_t c = 0; c < shapes.size(); ++c) shapes[c].levels = levels[c];
  const std::span<Word> words = columns_.add_unfilled(shapes);
  if (start == Start::kZero) std::ranges::fill(words, 0);
  words_.resize(levels.size());
  for (std::size_t c = 0, used = 0; c < words_.size(); used += columns_[c++].word_count())
    words_[c] = words.data() + used;
}

void BlockColumns::set(std::size_t column, std::uint32_t bit, std::size_t block, const BlockPlane& plane) {
  std::ranges::copy(plane & BlockPlane::rows_before(columns_.rows(), block),
                    words_[column] + bit * columns_[column].plane_size + block * kBlockWords);
}

void BlockColumns::set(std::size_t column, std::size_t block, const Level* levels) {
  for (std::uint32_t bit = 0; bit < columns_[column].planes(); ++bit) {
    BlockPlane plane{};
    keys_to_plane(levels, bit, kBlockWords, plane.data());
    set(column, bit, block, plane);
  }
}

void BlockColumns::set_rows(std::size_t first_block, const Columns& rows) {
  for (std::size_t c = 0; c < rows.size(); ++c) {
    for (std::uint32_t bit = 0; bit < rows[c].planes(); ++bit) {
      copy_blocks(rows[c].plane(bit), rows[c].plane_size,
                  words_[c] + bit * columns_[c].plane_size + first_block * kBlockWords);
    }
  }
}

}  // namespace hopfit
