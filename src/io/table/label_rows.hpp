#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "io/table/label_pool.hpp"
#include "model/ragged.hpp"

namespace hopfit {

/// Rows of label numbers as bit planes, kept until the levels are known and can be put in order.
/// Each block of 64 rows has a plane only for the bits that some cell of it sets.
class LabelRows {
 public:
  explicit LabelRows(std::size_t columns);

  std::size_t rows() const { return rows_; }

  void add_row(std::span<const LabelId> labels);
  /// For labels below 256: write them at next_row(), then pass their bitwise or to end_row().
  std::uint8_t* next_row() { return layers_[0].data() + rows_ % 64 * stride_; }
  void end_row(LabelId used);
  /// Call this after the last row, before looking at any.
  void finish();

  /// Calls visit(word, label, mask) for each label in each word of a column; `mask` marks the label's rows.
  template <class Visit>
  void for_each_label(std::size_t column, const Visit& visit, std::size_t most_words = SIZE_MAX) const {
    for (std::size_t word = 0; word < std::min(blocks_.size(), most_words); ++word) {
      const Block& block = blocks_[word];
      const Word* planes = block.planes.get() + column;
      Word rest = rows_in_word(rows_, word);
      if (is_one_bit(block.used)) {
        if ((rest & *planes) != 0) visit(word, block.used, rest & *planes);
        if ((rest & ~*planes) != 0) visit(word, 0, rest & ~*planes);
        continue;
      }
      while (rest != 0) {
        const auto [label, mask] = first_label(planes, block.used, rest);
        visit(word, label, mask);
        rest ^= mask;
      }
    }
  }

  /// The label that is not 0, if the whole table has only two, as a 0/1 table does; else 0.
  LabelId binary_label() const { return is_one_bit(ever_used_) ? ever_used_ : 0; }
  /// For such a table, marks in each column's plane, unless that is null, the rows that have that label.
  void copy_planes(std::span<Word* const> planes) const;

  /// Each column's labels, together with those in `earlier`, which may be empty.
  Ragged<LabelId> labels(std::size_t label_count, const Ragged<LabelId>& earlier) const;
  /// The rows in which a column has a label.
  std::vector<std::size_t> rows_of(std::size_t column, LabelId label) const;

 private:
  struct Block {
    LabelId used = 0;
    std::unique_ptr<Word[]> planes;  ///< for each bit of `used`, a word for each column
  };

  static bool is_one_bit(LabelId bits) { return bits != 0 && (bits & (bits - 1)) == 0; }

  /// The label of the first of the `rows`, and all of them that share it.
  std::pair<LabelId, Word> first_label(const Word* plane, LabelId used, Word rows) const {
    const int row = std::countr_zero(rows);
    LabelId label = 0;
    for (; used != 0; used &= used - 1, plane += columns_) {
      const Word fill = Word{0} - (*plane >> row & 1);
      label |= used & (0 - used) & static_cast<LabelId>(fill);
      rows &= ~(*plane ^ fill);
    }
    return {label, rows};
  }
  void close_block();

  std::size_t columns_;
  std::size_t stride_;
  std::size_t rows_ = 0;
  LabelId used_ = 0;
  LabelId ever_used_ = 0;
  std::array<std::vector<std::uint8_t>, sizeof(LabelId)> layers_;  ///< the open block, a byte of each label
  std::vector<Block> blocks_;
};

}  // namespace hopfit
