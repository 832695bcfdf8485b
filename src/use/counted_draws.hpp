#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace hopfit {

/// Rows without missing values. Several may come from one row of the data, and then share its count.
struct CompletedRows {
  Columns columns;
  RowWeights weights;
  std::vector<std::size_t> origins;  ///< ascending
};

/// Rows to complete, such that each observation of an incomplete row with a count can get its own draw.
class CountedDraws {
 public:
  /// Without `split`, or without counts, these are the data's own rows.
  CountedDraws(const Dataset& data, bool split);

  /// The data's rows, in their places for the sake of messages, and then the copies.
  const Columns& columns() const { return columns_; }
  /// The most draws for one row, if some count is too large for a draw each; otherwise 0.
  std::size_t limit() const { return limit_; }
  /// From the completion of columns(): for each of the data's rows, its different completions and their
  /// counts.
  CompletedRows gather(const Columns& completed) const;

 private:
  const Dataset& data_;
  Columns columns_;
  std::vector<std::size_t> draws_;  ///< for each of the data's rows; empty if none is split
  std::size_t limit_ = 0;
};

}  // namespace hopfit
