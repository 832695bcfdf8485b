#pragma once

#include <span>
#include <string>
#include <vector>

#include "hopfit/data.hpp"
#include "model/variable.hpp"

// Numbers of any type and stride in the caller's memory, as codes or as doubles. Throws InputError.
namespace hopfit {

/// One column after another, in memory that is reused.
class CodedColumn {
 public:
  explicit CodedColumn(std::size_t rows) : codes(rows) {}

  /// Returns false for a column of numbers that has too many different ones.
  bool read(const ColumnView& column, const Numbers& values);

  std::vector<Level> codes;         ///< positions in `labels`, or kMissingLevel
  std::vector<std::string> labels;  ///< of a column of numbers, its different ones in order; otherwise unused
};

std::vector<double> read_doubles(const Numbers& values, std::size_t rows);

/// Gathers neighbouring columns of a matrix that is stored row by row, some at a time, which is much quicker
/// than walking down each.
class ColumnGatherer {
 public:
  ColumnGatherer(std::size_t rows, std::span<const ColumnView> columns) : rows_(rows), columns_(columns) {}

  /// Lasts until the next call. Ask for the columns in ascending order.
  Numbers contiguous(std::size_t column);

 private:
  void gather_from(std::size_t column);

  std::size_t rows_;
  std::span<const ColumnView> columns_;
  std::size_t first_ = 0, count_ = 0;
  std::vector<std::byte> gathered_;
};

}  // namespace hopfit
