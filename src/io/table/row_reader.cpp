#include "io/table/row_reader.hpp"

#include <algorithm>
#include <cmath>

#include <bit>
#include <cstring>
#include "input/levels.hpp"
#include "io/csv/csv_kernels.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr double kLargestCount = 0x1p53;  // doubles hold every whole number up to here
constexpr std::size_t kLongestIndex = 24;
constexpr std::size_t kSpellingsPerLevel = 4;

// The length of a row number at the start of a line, in quotes or not, with its delimiter; or 0.
std::size_t row_number_length(std::string_view line, char delimiter) {
  const bool quoted = line.starts_with('"');
  std::size_t end = quoted ? 1 : 0;
  while (end < std::min(line.size(), kLongestIndex) && line[end] >= '0' && line[end] <= '9') ++end;
  if (end == 0 || end == line.size() || (quoted && line[end++] != '"')) return 0;
  return end < line.size() && line[end] == delimiter ? end + 1 : 0;
}

// A line of short cells, whose label numbers were written without splitting it.
struct ShortLine {
  std::size_t bytes;  // with its ending
  std::uint8_t used;  // the bitwise or of its labels
};

// Every cell is one visible ASCII character.
std::optional<ShortLine> decode_even_line(std::string_view text, char delimiter,
                                          std::span<std::uint8_t> labels) {
  const std::size_t end = 2 * labels.size() - 1;
  const std::size_t ending = end < text.size() ? line_ending_length(text.substr(end)) : 0;
  if (ending == 0) return std::nullopt;
  const auto used = decode_short_cells(text.data(), labels.size(), delimiter, labels.data());
  return used ? std::optional(ShortLine{end + ending, *used}) : std::nullopt;
}

// Takes the cells from `at` on that are a digit under 8 and a delimiter, four at a time, but never the last
// few. Returns their number.
std::size_t decode_digits(const char* at, char delimiter, std::span<std::uint8_t> labels, LabelId& used) {
  constexpr std::uint64_t kEach = 0x0001000100010001;
  const std::uint64_t wanted = kEach * (static_cast<unsigned char>(delimiter) << 8 | '0');
  std::size_t taken = 0;
  for (; taken + 4 < labels.size(); taken += 4) {
    std::uint64_t word = 0;
    std::memcpy(&word, at + 2 * taken, sizeof word);
    const std::uint64_t faults = (word ^ wanted) & ~(7 * kEach);
    word &= 7 * kEach;
    if (faults != 0) word &= (std::uint64_t{1} << (std::countr_zero(faults) & 48)) - 1;
    word = (word | word >> 8) & 0x0000FFFF0000FFFF;
    const auto four = static_cast<std::uint32_t>(word | word >> 16);
    std::memcpy(&labels[taken], &four, sizeof four);
    used |= (four | four >> 8 | four >> 16 | four >> 24) & 7;
    if (faults != 0) return taken + std::countr_zero(faults) / 16;
  }
  return taken;
}

// Up to a third of the cells have none or two, as missing values do. The zeros after the text end the scan.
std::optional<ShortLine> decode_uneven_line(std::string_view text, char delimiter, LabelPool& pool,
                                            std::span<std::uint8_t> labels) {
  const auto is_plain = [&](char c) { return c >= '!' && c <= '~' && c != '"' && c != delimiter; };
  const char* at = text.data();
  std::size_t uneven = 0;
  LabelId used = 0;
  for (std::size_t cell = 0; cell < labels.size(); ++cell) {
    if (cell > 0 && *at++ != delimiter) return std::nullopt;
    const std::size_t digits = decode_digits(at, delimiter, labels.subspan(cell), used);
    at += 2 * digits;
    cell += digits;
    LabelId id = 0;
    if (is_plain(at[0]) && at[1] == delimiter) {
      id = *at++ ^ '0';
    } else {
      const std::size_t size = !is_plain(at[0]) ? 0 : is_plain(at[1]) ? 2 : 1;
      if (size != 1 && 3 * ++uneven > labels.size()) return std::nullopt;
      if (is_plain(at[size])) return std::nullopt;
      id = pool.add_short({at, size}).first;
      at += size;
    }
    labels[cell] = static_cast<std::uint8_t>(id);
    used |= id;
  }
  const auto end = static_cast<std::size_t>(at - text.data());
  const std::size_t ending = line_ending_length(text.substr(end));
  if (ending == 0 || used > UINT8_MAX) return std::nullopt;
  return ShortLine{end + ending, static_cast<std::uint8_t>(used)};
}

// A last row of totals is labelled in the first column, but a table of counts can have totals in any.
std::vector<ColumnId> columns_to_watch(const RowPlan& plan, std::size_t columns) {
  constexpr std::size_t kMostDimensions = 32;
  std::vector<ColumnId> watched;
  for (ColumnId c = 0; c < (plan.count ? std::min(columns, kMostDimensions) : 1); ++c) {
    if (!std::ranges::binary_search(plan.variables, c)) watched.push_back(c);
  }
  return watched;
}

}  // namespace

RowReader::RowReader(CsvTable& table, RowPlan plan, const DataOptions& options, LabelPool pool)
    : table_(table),
      plan_(std::move(plan)),
      pool_(std::move(pool)),
      clusters_(options),
      strata_(options),
      watched_(columns_to_watch(plan_, table.names().size())),
      new_labels_(plan_.variables.size()),
      labels_(plan_.variables.size()),
      short_labels_(table.names().size()) {}

RowBlock RowReader::read(std::size_t most) {
  RowBlock block{LabelRows(plan_.variables.size()), {}};
  const bool may_be_short = !plan_.count && !plan_.weights && !plan_.cluster && !plan_.strata;
  while (block.labels.rows() < most &&
         ((may_be_short && read_short_row(block.labels)) || read_any_row(block))) {
    note_line();
  }
  block.labels.finish();
  return block;
}

// The fast path, for a line of one-character cells, or nearly so, after an optional row number.
bool RowReader::read_short_row(LabelRows& rows) {
  const char delimiter = table_.layout().delimiter;
  const std::size_t first = plan_.variables[0] > 0 && table_.names()[0].empty() ? 1 : 0;
  const std::size_t cells = table_.names().size() - first;
  const std::string_view text = table_.unread(kLongestIndex + 3 * cells + 2);
  const std::size_t start = first == 0 ? 0 : row_number_length(text, delimiter);
  if (start < first) return false;

  const bool takes_all = cells == plan_.variables.size();
  std::uint8_t* row = rows.next_row();
  const std::span<std::uint8_t> labels(takes_all ? row : &short_labels_[first], cells);
  std::optional<ShortLine> line = decode_even_line(text.substr(start), delimiter, labels);
  if (!line && patience_ > 0 && delimiter != ' ') {
    line = decode_uneven_line(text.substr(start), delimiter, pool_, labels);
    patience_ = line ? std::min(patience_ + 1, kPatience) : patience_ - 1;
  }
  if (!line) return false;
  if (!takes_all) std::ranges::transform(plan_.variables, row, [&](ColumnId c) { return short_labels_[c]; });
  if (!blank_.empty()) std::erase_if(blank_, [&](auto c) { return c < first || short_labels_[c] != empty_; });
  rows.end_row(line->used);
  table_.pass_line(start + line->bytes);
  return true;
}

bool RowReader::read_any_row(RowBlock& block) {
  if (!table_.next()) return false;
  const auto cells = table_.cells();
  const auto number_labels = [&, columns = std::span(plan_.variables),
                              labels = labels_.data()](const auto& add) {
    for (std::size_t v = 0; v < columns.size(); ++v) {
      const auto [label, is_new] = add(cells[columns[v]]);
      if (is_new) admit_label(v, cells[columns[v]]);
      labels[v] = label;
    }
  };
  if (std::ranges::all_of(plan_.variables,
                          [&](ColumnId c) { return cells[c].size() <= LabelPool::kShortBytes; })) {
    number_labels([&](std::string_view cell) { return pool_.add_short(cell); });
  } else {
    number_labels([&](std::string_view cell) { return pool_.add(cell); });
  }
  for (const ColumnId c : watched_) {
    if (cells[c].empty() || (cells[c].back() >= '0' && cells[c].back() <= '9')) continue;  // as row ids are
    if (says_total(cells[c], plan_.count.has_value())) block.marked_total[c].push_back(block.labels.rows());
  }
  std::erase_if(blank_, [&](ColumnId c) { return !cells[c].empty(); });
  block.labels.add_row(labels_);
  if (plan_.count) block.weights.counts.push_back(read_count());
  if (plan_.weights) block.weights.survey.push_back(read_weight());
  if (plan_.cluster) block.weights.clusters.push_back(read_label(*plan_.cluster, clusters_));
  if (plan_.strata) block.weights.strata.push_back(read_label(*plan_.strata, strata_));
  return true;
}

// Refusing here keeps a long column of measurements from filling memory first.
void RowReader::admit_label(std::size_t variable, std::string_view label) {
  if (!is_text(label)) refuse_encoding(table_.file(), table_.line());
  if (++new_labels_[variable] > kSpellingsPerLevel * kMaxLevels &&
      std::ranges::count(plan_.numeric, plan_.variables[variable]) == 0) {
    refuse_level_count(table_.place(), table_.names()[plan_.variables[variable]]);
  }
}

double RowReader::read_count() const {
  const std::string_view cell = trim(table_.cells()[*plan_.count]);
  if (may_group_thousands(cell) &&
      (table_.layout().delimiter != ',' || cell.find(',') != std::string::npos)) {
    refuse_cell(*plan_.count,
                "may have a thousands separator or a decimal mark; write counts as plain digits");
  }
  const auto count = parse_local_number(cell);
  if (!count || *count < 0 || *count > kLargestCount) {
    refuse_cell(*plan_.count, "is not a count; give a whole number from 0 to 2^53 in every row");
  }
  if (*count != std::floor(*count)) {
    refuse_cell(*plan_.count,
                "is not a whole number; if these are survey weights, name the column with --weights");
  }
  return std::abs(*count);
}

double RowReader::read_weight() const {
  const auto weight = parse_decimal(trim(table_.cells()[*plan_.weights]), table_.layout().delimiter);
  if (!weight || *weight < 0) {
    refuse_cell(*plan_.weights, "is not a weight; give a number of at least 0, such as 1.25, in every row");
  }
  return std::abs(*weight);
}

std::uint32_t RowReader::read_label(ColumnId column, LabelNumbers& numbers) const {
  const std::optional<std::uint32_t> number = numbers.of(table_.cells()[column]);
  if (!number) refuse_cell(column, kMissingCluster);
  return *number;
}

void RowReader::refuse_cell(ColumnId column, std::string_view fault) const {
  reject("{}, column {}: {} {}", table_.place(), quote(table_.names()[column]), quote(table_.cells()[column]),
         fault);
}

void RowReader::note_line() {
  if (jumps_.empty() || jumps_.back().second + (rows_ - jumps_.back().first) != table_.line()) {
    jumps_.emplace_back(rows_, table_.line());
  }
  ++rows_;
}

std::size_t RowReader::line_of(std::size_t row) const {
  const auto [first_row, line] = *std::prev(std::ranges::upper_bound(jumps_, std::pair(row, SIZE_MAX)));
  return line + (row - first_row);
}

}  // namespace hopfit
