#pragma once

#include <filesystem>
#include <vector>

#include "io/file/binary_file.hpp"
#include "io/packed/format.hpp"

namespace hopfit {

/// Writes a packed file from blocks of rows, holding one block or a few tens of megabytes at a time. Blocks
/// wait in a scratch file beside it, so it briefly needs twice its size on the disk. Failures throw RunError.
class PackedWriter {
 public:
  explicit PackedWriter(const std::filesystem::path& path, std::size_t buffer_bytes = std::size_t{32} << 20);

  /// Every block has the same columns. Blocks of a multiple of 512 rows waste no space.
  void append(const Columns& block);
  void finish(PackedDescription description);

 private:
  /// A block in the scratch file, of which the columns before `offset` have been copied.
  struct Block {
    std::size_t rows;
    std::uint64_t offset;
    std::vector<std::uint8_t> layouts;  ///< for each column: twice its planes, plus 1 if values are missing

    Column column(std::size_t index) const;
  };

  std::vector<Column> shapes(const std::vector<Variable>& variables) const;
  void gather(std::size_t first, std::span<const Column> columns, Word* into);

  std::size_t buffer_words_;
  BinaryFile file_;
  BinaryFile scratch_;
  std::uint64_t scratch_size_ = 0;
  std::vector<Block> blocks_;
  std::size_t rows_ = 0;
};

/// Writes columns that are already in memory.
void write_packed(const std::filesystem::path& path, std::vector<Variable> variables, const Columns& columns);

}  // namespace hopfit
