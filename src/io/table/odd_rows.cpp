#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "hopfit/error.hpp"
#include "io/numbers.hpp"
#include "io/table/levels.hpp"
#include "io/table/table_checks.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kColumnsExamined = 32;

class RowChecker {
 public:
  RowChecker(const CsvTable& table, const RowReader& reader, const RowBlock& block,
             const Ragged<LabelId>& labels)
      : table_(table),
        reader_(reader),
        block_(block),
        labels_(labels),
        columns_(std::min(labels.size(), kColumnsExamined)) {}

  // Columns hold their own names: the header is data, or files were joined with their headers.
  void check_header(bool named) const {
    std::vector<std::vector<std::size_t>> rows;
    bool names_count_up = true;  // as pandas' default names do
    for (std::size_t v = 0; v < columns_; ++v) {
      const std::string own_name = tidy_label(name(v));
      const auto label =
          std::ranges::find(labels_[v], own_name, [&](LabelId id) { return tidy_label(text(id)); });
      if (label != labels_[v].end()) rows.push_back(block_.labels.rows_of(v, *label));
      names_count_up &= parse_number(own_name) == parse_number(name(0)).value_or(0) + static_cast<double>(v);
    }
    if (rows.size() < columns_ && (names_count_up || 3 * rows.size() < 2 * columns_)) return;
    const bool together = std::ranges::count(rows, rows[0]) == static_cast<std::ptrdiff_t>(columns_);
    if (together && (columns_ > 1 || !named)) {
      refuse(rows[0][0], "repeats the header; remove it, or give --no-header if the file has no header");
    }
    if (named) return;
    throw InputError(
        fmt::format("{}, line {}: the names here are also values in their columns, so this looks like data; "
                    "if the file has no header, give --no-header, and otherwise rename the columns",
                    table_.file(), table_.header_line()));
  }

  // Units or question texts under the header: the first row alone has labels of its own in every column.
  void check_second_header() const {
    bool among_numbers = true;
    for (std::size_t v = 0; v < columns_; ++v) {
      const LabelId first = label_at(v, 0);
      if (!is_word(first) || block_.labels.rows_of(v, first).size() > 1) return;
      among_numbers &= std::ranges::count_if(labels_[v], [&](LabelId label) { return is_word(label); }) == 1;
      among_numbers &= labels_[v].size() > 1;
    }
    if (columns_ > 1 && (among_numbers || rows() >= 50)) {
      refuse(0,
             "shares no label with the rows below, so it looks like a second header; keep one header line");
    }
  }

  // A note under the table, which a spreadsheet has padded with empty cells.
  void check_footnote() const {
    const std::size_t last = rows() - 1;
    const LabelId note = label_at(0, last);
    if (columns_ < 2 || !is_word(note) || block_.labels.rows_of(0, note).size() > 1) return;
    for (std::size_t v = 1; v < columns_; ++v) {
      if (!text(label_at(v, last)).empty()) return;
    }
    refuse(last,
           fmt::format("holds only {}, so it looks like a note; remove it, or write NA in its empty cells",
                       quote(text(note))));
  }

  void check_totals() const {
    for (std::size_t v = 0; v < columns_; ++v) {
      for (const LabelId label : labels_[v]) {
        if (says_total(text(label), !block_.weights.counts.empty()))
          check_total(block_.labels.rows_of(v, label), name(v));
      }
    }
  }

  void check_totals_of_other_columns() const {
    for (const auto& [column, where] : block_.marked_total) check_total(where, table_.names()[column]);
  }

 private:
  std::size_t rows() const { return block_.labels.rows(); }
  std::string text(LabelId label) const { return reader_.pool()[label]; }
  const std::string& name(std::size_t v) const { return table_.names()[reader_.plan().variables[v]]; }

  bool is_word(LabelId label) const {
    const Levels levels = make_levels(std::vector{text(label)}, {});
    return !levels.names.empty() && !parse_local_number(levels.names[0]);
  }

  void check_total(std::span<const std::size_t> where, std::string_view column) const {
    if (!are_totals(where)) return;
    refuse(where[0], fmt::format("looks like a total of other rows, as column {} says; remove the totals",
                                 quote(column)));
  }

  bool are_totals(std::span<const std::size_t> where) const {
    if (where.size() == 1 && where[0] + 1 == rows()) return true;
    const auto& counts = block_.weights.counts;
    if (counts.empty()) return false;
    double sum = 0;
    for (const std::size_t row : where) sum += counts[row];
    return 2 * sum == std::accumulate(counts.begin(), counts.end(), 0.0);
  }

  LabelId label_at(std::size_t v, std::size_t row) const {
    LabelId found = 0;
    block_.labels.for_each_label(v, [&](std::size_t word, LabelId label, Word mask) {
      if (word == row / 64 && (mask >> row % 64 & 1) != 0) found = label;
    });
    return found;
  }

  [[noreturn]] void refuse(std::size_t row, std::string_view fault) const {
    throw InputError(fmt::format("{}, line {}: this row {}", table_.file(), reader_.line_of(row), fault));
  }

  const CsvTable& table_;
  const RowReader& reader_;
  const RowBlock& block_;
  const Ragged<LabelId>& labels_;
  std::size_t columns_;
};

}  // namespace

void check_rows(const CsvTable& table, const RowReader& reader, const RowBlock& block,
                const Ragged<LabelId>& labels, const ReadRules& rules) {
  const RowChecker checker(table, reader, block, labels);
  checker.check_totals_of_other_columns();
  if (rules.levels_known) return;  // any other such row has labels that the model does not know
  if (table.header_line() != 0) checker.check_header(rules.named);
  checker.check_second_header();
  checker.check_totals();
  checker.check_footnote();
}

}  // namespace hopfit
