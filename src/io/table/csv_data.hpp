#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/csv/csv_table.hpp"
#include "io/dataset/data_file.hpp"
#include "io/table/codebook.hpp"
#include "io/table/row_reader.hpp"

namespace hopfit {

/// Everything about a file's data but its values.
struct DataOutline {
  std::vector<Variable> variables;
  std::size_t rows = 0;
  std::vector<std::string> notes;
};

/// Data in a CSV file.
class CsvData final : public DataFile {
 public:
  CsvData(TextInput input, DataOptions options);

  const Header& header() const override { return header_; }
  LoadedData read(std::span<const ColumnId> columns, const ReadRules& rules) override;
  OtherColumns first_rows(std::span<const ColumnId> columns, std::size_t rows) const override;
  std::string place(std::size_t row) const override;

  /// Instead of read(), for a file too large to hold. outline() reads it once, `block_rows` rows at a time.
  /// for_each_block() then opens it again, and passes each block's first row, columns and weights.
  DataOutline outline(std::span<const ColumnId> columns, std::size_t block_rows);
  void for_each_block(std::size_t block_rows,
                      const std::function<void(std::size_t, const Columns&, const RowWeights&)>& visit);

 private:
  /// Reads all rows, makes the codebook, and returns the first block.
  RowBlock scan(std::span<const ColumnId> columns, const ReadRules& rules, std::size_t block_rows);

  DataOptions options_;
  CsvTable table_;
  Header header_;
  std::optional<RowReader> reader_;
  std::optional<Codebook> codebook_;
  std::size_t rows_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace hopfit
