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
  /// identifier is in order too. Returns whether it found any.
  bool extend(const Columns& variables, const Columns& others);

  /// The rows that tie with the row before.
  std::span<const Word> ties() const { return ties_; }
  /// The places in `others` of its keys, in the order found.
  const std::vector<std::size_t>& other_keys() const { return other_keys_; }

 private:
  bool is_key(const Column& column, bool must_leave_ties) const;

  std::vector<Word> ties_;
  std::vector<std::size_t> other_keys_;
};

/// Whether the first rows are a table written out cell by cell: they fill much of it, and none comes back.
bool lists_cells_in_turn(const Columns& columns, std::size_t rows);

}  // namespace hopfit
