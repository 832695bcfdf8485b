#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "data/columns.hpp"

// Rows are sampled and scored 512 at a time: one padded vector of each column's planes.
namespace hopfit {

inline constexpr std::size_t kBlockRows = 512;
inline constexpr std::size_t kBlockWords = kBlockRows / 64;

constexpr std::size_t block_count(std::size_t rows) { return (rows + kBlockRows - 1) / kBlockRows; }

/// A plane often has only one block in a shard, which a call to memcpy would be slow to copy.
inline Word* copy_blocks(const Word* from, std::size_t words, Word* to) {
  for (std::size_t w = 0; w < words; w += kBlockWords)
    std::memcpy(to + w, from + w, sizeof(Word) * kBlockWords);
  return to + words;
}

/// One bit for each row of a block.
struct alignas(64) BlockPlane : std::array<Word, kBlockWords> {
  /// Set in the rows of `block` that come before row number `rows`.
  static BlockPlane rows_before(std::size_t rows, std::size_t block);
  /// Set in the rows of `block` where the column has no value.
  static BlockPlane missing_from(const Column& column, std::size_t block);

  bool test(std::size_t row) const { return has_row(data(), row); }
  void assign(std::size_t row, bool value) {
    Word& word = (*this)[row / 64];
    word = (word & ~(Word{1} << row % 64)) | Word{value} << row % 64;
  }
  bool any() const {
    Word all = 0;
    for (const Word word : *this) all |= word;
    return all != 0;
  }
  std::uint32_t count() const;
  BlockPlane operator~() const {
    return combine(*this, [](Word a, Word) { return ~a; });
  }
  BlockPlane operator&(const BlockPlane& other) const {
    return combine(other, [](Word a, Word b) { return a & b; });
  }
  BlockPlane operator|(const BlockPlane& other) const {
    return combine(other, [](Word a, Word b) { return a | b; });
  }
  BlockPlane operator^(const BlockPlane& other) const {
    return combine(other, [](Word a, Word b) { return a ^ b; });
  }

 private:
  template <class Operation>
  BlockPlane combine(const BlockPlane& other, const Operation& operation) const {
    BlockPlane result;  // NOLINT(*-member-init): filled below
    for (std::size_t w = 0; w < kBlockWords; ++w) result[w] = operation((*this)[w], other[w]);
    return result;
  }
};

/// For each column that is not constant, the rows of `block` where it has no value.
std::vector<BlockPlane> missing_values(const Columns& columns, std::size_t block);

/// Complete columns that are filled block by block, from any number of threads.
class BlockColumns {
 public:
  /// kUnset is for a caller that sets every block. The memory is then first touched as the blocks arrive.
  enum class Start : std::uint8_t { kZero, kUnset };

  BlockColumns(std::span<const std::uint32_t> levels, std::size_t rows, Start start = Start::kZero);

  /// Sets bit `bit` of a column's levels in one block. Rows past the end are left out.
  void set(std::size_t column, std::uint32_t bit, std::size_t block, const BlockPlane& plane);
  /// Sets a column's kBlockRows levels in one block.
  void set(std::size_t column, std::size_t block, const Level* levels);
  /// Sets every column, from the start of a block on.
  void set_rows(std::size_t first_block, const Columns& rows);
  const Columns& columns() const { return columns_; }

 private:
  Columns columns_;
  std::vector<Word*> words_;
};

}  // namespace hopfit
