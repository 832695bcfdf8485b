#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/columns.hpp"

namespace hopfit {

/// The word of a column in which a row is set if its value, or its being missing, differs from the row
/// before.
Word changes_in(const Column& column, std::size_t word);

/// Finds the columns on which the first rows of a file are sorted, in any order of their levels. A column is
/// a key if, between neighbouring rows that tie on the keys so far, its levels never come round again.
class SortKeys {
 public:
  explicit SortKeys(std::size_t rows);

  /// Adds keys until no column is one. A column of `others` must also leave most ties, since a time or an
  /// identifier is in order too. So must a variable that has `scores`, unless they only rise or only fall,
  /// since fine measurements never come round in any file. Returns whether it found any.
  bool extend(const Columns& variables, std::span<const std::span<const double>> scores,
              const Columns& others);

  /// Whether a variable is in order through all the rows, with hardly a tie, as a time is. It cuts no ties.
  bool has_clock() const { return has_clock_; }
  /// Whether the column is in order within the ties, and takes the same levels in many runs of them.
  bool is_recurring_key(const Column& column) const;

  /// The rows that tie with the row before.
  std::span<const Word> ties() const { return ties_; }
  /// The places in `others` of its keys, in the order found.
  const std::vector<std::size_t>& other_keys() const { return other_keys_; }

 private:
  std::size_t rows_;
  bool has_clock_ = false;
  std::vector<Word> ties_;
  std::vector<std::size_t> other_keys_;
};

/// Whether the first rows are a table written out cell by cell: they fill much of it, and none comes back.
bool lists_cells_in_turn(const Columns& columns, std::size_t rows);

}  // namespace hopfit
