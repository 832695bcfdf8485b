#include "io/table/label_rows.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "io/csv/csv_kernels.hpp"

namespace hopfit {

// An odd number of cache lines a row keeps the 64 rows from competing for one cache set.
LabelRows::LabelRows(std::size_t columns) : columns_(columns), stride_(((columns + 63) / 64 | 1) * 64) {
  layers_[0].resize(64 * stride_);
}

void LabelRows::add_row(std::span<const LabelId> labels) {
  const LabelId used = std::accumulate(labels.begin(), labels.end(), LabelId{0}, std::bit_or());
  for (std::size_t layer = 0; layer < layers_.size() && (layer == 0 || used >> 8 * layer != 0); ++layer) {
    layers_[layer].resize(64 * stride_);
    std::ranges::transform(labels, layers_[layer].data() + rows_ % 64 * stride_,
                           [layer](LabelId label) { return static_cast<std::uint8_t>(label >> 8 * layer); });
  }
  end_row(used);
}

void LabelRows::end_row(LabelId used) {
  used_ |= used;
  if (++rows_ % 64 == 0) close_block();
}

void LabelRows::finish() {
  if (rows_ % 64 != 0) close_block();
  layers_ = {};
}

void LabelRows::close_block() {
  ever_used_ |= used_;
  Block block{used_, std::make_unique_for_overwrite<Word[]>(std::popcount(used_) * columns_)};
  for (Word* plane = block.planes.get(); used_ != 0; used_ &= used_ - 1, plane += columns_) {
    const int bit = std::countr_zero(used_);
    gather_bit_plane(layers_[bit / 8].data(), stride_, columns_, bit % 8, plane);
  }
  blocks_.push_back(std::move(block));
  for (auto& layer : std::span(layers_).subspan(1)) layer.clear();
}

// A few blocks at a time, so that both sides use whole cache lines.
void LabelRows::copy_planes(std::span<Word* const> planes) const {
  constexpr std::size_t kBlocksAtOnce = 8;
  for (std::size_t first = 0; first < blocks_.size(); first += kBlocksAtOnce) {
    const std::size_t end = std::min(first + kBlocksAtOnce, blocks_.size());
    for (std::size_t c = 0; c < planes.size(); ++c) {
      for (std::size_t word = first; planes[c] != nullptr && word < end; ++word)
        planes[c][word] = blocks_[word].used == 0 ? 0 : blocks_[word].planes[c] & rows_in_word(rows_, word);
    }
  }
}

Ragged<LabelId> LabelRows::labels(std::size_t label_count, const Ragged<LabelId>& earlier) const {
  Ragged<LabelId> found;
  std::vector<std::size_t> last_column(label_count, SIZE_MAX);
  for (std::size_t c = 0; c < columns_; ++c) {
    const auto note = [&](LabelId label) {
      if (last_column[label] == c) return;
      last_column[label] = c;
      found.add(label);
    };
    if (!earlier.empty()) std::ranges::for_each(earlier[c], note);
    const auto note_each = [&](std::size_t, LabelId label, Word) { note(label); };
    for_each_label(c, note_each, 1);
    const bool has_both = binary_label() != 0 && last_column[0] == c && last_column[binary_label()] == c;
    if (!has_both) for_each_label(c, note_each);
    found.end_list();
  }
  return found;
}

std::vector<std::size_t> LabelRows::rows_of(std::size_t column, LabelId label) const {
  std::vector<std::size_t> rows;
  for_each_label(column, [&](std::size_t word, LabelId here, Word mask) {
    for (; here == label && mask != 0; mask &= mask - 1) rows.push_back(64 * word + std::countr_zero(mask));
  });
  return rows;
}

}  // namespace hopfit
