#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "input/data_source.hpp"
#include "input/header.hpp"
#include "input/row_design.hpp"
#include "io/csv/csv_table.hpp"
#include "io/table/label_pool.hpp"
#include "io/table/label_rows.hpp"

namespace hopfit {

/// Consecutive rows of a table.
struct RowBlock {
  LabelRows labels;
  RowWeights weights;
  /// By column that is no variable, the rows that say Total.
  std::map<ColumnId, std::vector<std::size_t>> marked_total{};
};

/// Turns a table's rows into label numbers, counts and weights. Throws InputError.
class RowReader {
 public:
  /// A second reading starts from the `pool` of the first, so that labels keep their numbers.
  RowReader(CsvTable& table, RowPlan plan, const DataOptions& options, LabelPool pool = LabelPool());

  /// The next rows, at most `most`; none at the end of the file.
  RowBlock read(std::size_t most);

  const RowPlan& plan() const { return plan_; }
  const LabelPool& pool() const { return pool_; }
  /// The unnamed columns that have been empty so far.
  const std::vector<ColumnId>& blank() const { return blank_; }
  /// The line of a row that has been read, counting rows from the first block.
  std::size_t line_of(std::size_t row) const;

 private:
  using Cells = std::span<const std::string_view>;
  static constexpr int kPatience = 16;

  bool decode_run(const char*& at, const char* end, std::span<std::uint8_t> labels, std::uint8_t& used);
  bool read_short_row(RowBlock& block);
  bool read_any_row(RowBlock& block);
  void read_other_cells(Cells cells, RowBlock& block);
  void admit_label(std::size_t variable, std::string_view label);
  double read_count(Cells cells) const;
  double read_weight(Cells cells) const;
  std::uint32_t read_label(Cells cells, ColumnId column, LabelNumbers& numbers) const;
  [[noreturn]] void refuse_cell(Cells cells, ColumnId column, std::string_view fault) const;
  void note_line();

  CsvTable& table_;
  RowPlan plan_;
  LabelPool pool_;
  LabelNumbers clusters_, strata_;
  std::vector<ColumnId> watched_;  ///< for marked_total
  LabelId empty_ = pool_.add({std::array<char, TextInput::kSlack>().data(), 0}).first;
  std::vector<ColumnId> blank_ = plan_.unnamed;
  std::vector<std::uint32_t> new_labels_;  ///< for each variable, the labels that it was the first to have
  std::vector<LabelId> labels_;
  std::vector<std::uint8_t> short_labels_;
  std::vector<std::string_view> outer_cells_;  ///< by column, of a short row; empty within the run
  std::pair<ColumnId, ColumnId> run_;          ///< the first and the end of the columns that may be short
  int patience_ = kPatience;  ///< uneven lines are no longer tried once failures lead by this many
  std::size_t rows_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> jumps_;  ///< (row, line) wherever a line is not the next
};

}  // namespace hopfit
