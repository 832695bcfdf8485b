#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hopfit/error.hpp"
#include "io/numbers.hpp"
#include "io/table/levels.hpp"
#include "io/table/table_checks.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kColumnsExamined = 32;
constexpr std::size_t kRowsSampled = 512;

class RowChecker {
 public:
  RowChecker(const CsvTable& table, const RowReader& reader, const RowBlock& block,
             const Ragged<LabelId>& labels, const DataOptions& options)
      : options_(options),
        table_(table),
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
      const bool is_tick_box =
          labels_[v].size() == 2 && (text(labels_[v][0]).empty() || text(labels_[v][1]).empty());
      if (label != labels_[v].end() && !is_tick_box) rows.push_back(block_.labels.rows_of(v, *label));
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

  // Units or question texts under the header are words that no other row has. The later rows show how many
  // such words to expect in a row, and k of them have a chance of at most expected^k / k!.
  std::vector<std::string> check_further_headers(const Header& header) const {
    constexpr double kAmongNumbers = 0.05, kUnlikely = 0.01;
    std::vector<NameList> giveaways(std::min(rows(), kRowsSampled));
    std::vector<double> log_odds(giveaways.size());
    for (std::size_t v = 0; v < std::min(labels_.size(), 32 * kColumnsExamined); ++v) {
      if (header.declared_levels(reader_.plan().variables[v]) != nullptr) continue;
      const auto [lone, among_numbers] = lone_words(v);
      for (const std::size_t row : lone) {
        giveaways[row].add(name(v));
        log_odds[row] += std::log((among_numbers ? kAmongNumbers : 1) / giveaways[row].count());
      }
    }
    const auto later = std::span(giveaways).subspan(std::min<std::size_t>(rows() / 2, 3));
    double expected = 1.0 / later.size();
    for (const NameList& row : later) expected += 1.0 * row.count() / later.size();
    // Rare labels come together, in unusual rows.
    expected = std::max(expected, std::ranges::max(later, {}, &NameList::count).count() - 1.0);
    for (std::size_t row = 0; row < giveaways.size() - later.size(); ++row) {
      const std::size_t words = giveaways[row].count();
      if (log_odds[row] + words * std::log(expected) >= std::log(kUnlikely)) continue;
      const std::string fault = "shares no label with the other rows in " + giveaways[row].text();
      if (words > 1 || (row == 0 && log_odds[row] < 0))
        refuse(row, fault +
                        ", so it looks like a further header; remove it, or if it is data, list those "
                        "columns' --levels");
      if (row == 0)
        return {fmt::format("Line {} {}; remove it if it is a further header.", reader_.line_of(row), fault)};
    }
    return {};
  }

  // A note under the table, which a spreadsheet has padded with empty cells.
  void check_footnote() const {
    const std::size_t last = rows() - 1;
    const LabelId note = label_at(0, last);
    if (columns_ < 2 || !options_.empty.empty() || !is_word(note) ||
        block_.labels.rows_of(0, note).size() > 1)
      return;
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
    const std::string tidy = tidy_label(text(label));
    return !parse_local_number(tidy) && !is_missing_label(tidy, options_) && !is_missing_code(tidy);
  }

  // The first rows in which a column has a word that it has nowhere else, and whether the rest are numbers.
  std::pair<std::vector<std::size_t>, bool> lone_words(std::size_t v) const {
    std::map<LabelId, std::size_t> only_row;
    block_.labels.for_each_label(
        v,
        [&](std::size_t word, LabelId label, Word mask) {
          const auto [row, is_new] = only_row.emplace(label, 64 * word + std::countr_zero(mask));
          if (!is_new || !std::has_single_bit(mask)) row->second = SIZE_MAX;
        },
        kRowsSampled / 64);
    std::vector<std::size_t> lone;
    bool has_numbers = false, has_words = false;
    for (const auto& [label, row] : only_row) {
      const bool is_lone = row != SIZE_MAX && is_word(label);
      if (is_lone && (row > 2 || block_.labels.rows_of(v, label).size() == 1)) lone.push_back(row);
      has_numbers |= parse_local_number(text(label)).has_value();
      has_words |= !is_lone && is_word(label);
    }
    return {lone, has_numbers && !has_words};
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

  const DataOptions& options_;
  const CsvTable& table_;
  const RowReader& reader_;
  const RowBlock& block_;
  const Ragged<LabelId>& labels_;
  std::size_t columns_;
};

}  // namespace

std::vector<std::string> check_rows(const CsvTable& table, const Header& header, const RowReader& reader,
                                    const RowBlock& block, const Ragged<LabelId>& labels,
                                    const ReadRules& rules, const DataOptions& options) {
  const RowChecker checker(table, reader, block, labels, options);
  checker.check_totals_of_other_columns();
  if (rules.levels_known) return {};  // any other such row has labels that the model does not know
  if (table.header_line() != 0) checker.check_header(rules.named);
  checker.check_totals();
  checker.check_footnote();
  if (reader.plan().count || reader.plan().weights) return {};  // a header would have had no number there
  return checker.check_further_headers(header);
}

}  // namespace hopfit
