#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/bytes.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// Sixty-four rows of one bit plane; row r is bit r % 64 of word r / 64.
using Word = std::uint64_t;

/// The words in a plane of `rows` bits. Planes are padded with zeros to whole 512-bit vectors.
constexpr std::size_t plane_words(std::size_t rows) { return (rows + 511) / 512 * 8; }
/// The planes that hold a level number in binary.
constexpr std::uint32_t plane_count(std::uint32_t levels) {
  return levels < 2 ? 0 : std::bit_width(levels - 1);
}

/// Whether a row's bit is set.
constexpr bool has_row(const Word* plane, std::size_t row) { return (plane[row / 64] >> row % 64 & 1) != 0; }
/// The bits of a plane's word that stand for rows. The word must not lie wholly past them.
constexpr Word rows_in_word(std::size_t rows, std::size_t word) {
  return rows - 64 * word < 64 ? (Word{1} << rows % 64) - 1 : ~Word{0};
}

/// A view of one variable's values: plane b holds bit b of each row's level. If any value is missing, one
/// more plane marks those rows, and their level bits are zero. The planes lie end to end.
struct Column {
  const Word* words = nullptr;
  std::size_t plane_size = 0;  ///< plane_words(rows)
  std::uint32_t levels = 1;
  bool has_missing = false;

  std::uint32_t planes() const { return plane_count(levels); }
  const Word* plane(std::uint32_t bit) const { return words + bit * plane_size; }
  /// Null when no value is missing.
  const Word* missing() const { return has_missing ? plane(planes()) : nullptr; }
  std::size_t word_count() const { return (planes() + (has_missing ? 1 : 0)) * plane_size; }
  /// Clears the rows in which the value is missing, in a stretch of a plane that starts at word `first`.
  void drop_missing(std::span<Word> rows, std::size_t first = 0) const {
    const Word* const holes = missing();
    for (std::size_t w = 0; holes != nullptr && w < rows.size(); ++w) rows[w] &= ~holes[first + w];
  }
  /// kMissingLevel for a missing value.
  Level at(std::size_t row) const;
};

/// Bit-packed columns of equal length. Copies and selections share the bits.
class Columns {
 public:
  Columns() = default;
  explicit Columns(std::size_t rows) : rows_(rows) {}

  std::size_t rows() const { return rows_; }
  std::size_t size() const { return columns_.size(); }
  const Column& operator[](std::size_t column) const { return columns_[column]; }

  /// Appends a column of zeros, and returns its planes for the caller to fill. They never move.
  std::span<Word> add(std::uint32_t levels, bool has_missing);
  /// Appends columns with these levels and missing planes, end to end. The caller must write every word.
  std::span<Word> add_unfilled(std::span<const Column> shapes);
  /// Appends a column with these values, which may include kMissingLevel.
  void add(std::uint32_t levels, std::span<const Level> values);
  /// Appends a column with these rows of `from`, one for each of rows(). It has a missing plane if `from`
  /// has.
  void add_rows_of(const Column& from, std::span<const std::size_t> chosen);

  Columns select(std::span<const VariableId> columns) const;
  std::vector<Level> unpack(std::size_t column) const;

  void transfer(ByteWriter& writer) const;
  void transfer(ByteReader& reader);

 private:
  struct Storage;

  std::size_t rows_ = 0;
  std::vector<Column> columns_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace hopfit
