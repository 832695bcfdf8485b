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

constexpr double kLargestCount = 0x1p53;       // doubles hold every whole number up to here
constexpr std::size_t kLongestOuterCell = 48;  // with its quotes and delimiter
constexpr std::size_t kSpellingsPerLevel = 4;

bool is_plain(char c, char delimiter) { return c >= '!' && c <= '~' && c != '"' && c != delimiter; }

// Takes a short cell of visible ASCII characters, in quotes or not, and moves `at` past it. Empty on failure.
std::string_view take_plain_cell(const char*& at, char delimiter) {
  const bool quoted = *at == '"';
  const char* const first = at + (quoted ? 1 : 0);
  for (at = first; is_plain(*at, delimiter) && at < first + kLongestOuterCell - 3;) ++at;
  const std::string_view cell(first, at);
  return quoted && *at++ != '"' ? std::string_view() : cell;
}

// A run of short cells, whose label numbers were written without splitting it.
struct ShortRun {
  std::size_t bytes;
  std::uint8_t used;  // the bitwise or of its labels
};

// Every cell is one visible ASCII character.
std::optional<ShortRun> decode_even_run(std::string_view text, char delimiter,
                                        std::span<std::uint8_t> labels) {
  const std::size_t end = 2 * labels.size() - 1;
  if (end >= text.size() || is_plain(text[end], delimiter)) return std::nullopt;
  const auto used = decode_short_cells(text.data(), labels.size(), delimiter, labels.data());
  return used ? std::optional(ShortRun{end, *used}) : std::nullopt;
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
std::optional<ShortRun> decode_uneven_run(std::string_view text, char delimiter, LabelPool& pool,
                                          std::span<std::uint8_t> labels) {
  const auto is_label = [&](char c) { return is_plain(c, delimiter); };
  const char* at = text.data();
  std::size_t uneven = 0;
  LabelId used = 0;
  for (std::size_t cell = 0; cell < labels.size(); ++cell) {
    if (cell > 0 && *at++ != delimiter) return std::nullopt;
    const std::size_t digits = decode_digits(at, delimiter, labels.subspan(cell), used);
    at += 2 * digits;
    cell += digits;
    LabelId id = 0;
    if (is_label(at[0]) && at[1] == delimiter) {
      id = *at++ ^ '0';
    } else {
      const std::size_t size = !is_label(at[0]) ? 0 : is_label(at[1]) ? 2 : 1;
      if (size != 1 && 3 * ++uneven > labels.size()) return std::nullopt;
      if (is_label(at[size])) return std::nullopt;
      id = pool.add_short({at, size}).first;
      at += size;
    }
    labels[cell] = static_cast<std::uint8_t>(id);
    used |= id;
  }
  if (used > UINT8_MAX) return std::nullopt;
  return ShortRun{static_cast<std::size_t>(at - text.data()), static_cast<std::uint8_t>(used)};
}

// The columns around the variables, up to a row number or any column with a role. None if one lies among
// them.
std::pair<ColumnId, ColumnId> run_of_variables(const RowPlan& plan, const std::vector<std::string>& names) {
  ColumnId first = plan.variables.front() > 0 && names[0].empty() ? 1 : 0;
  auto end = static_cast<ColumnId>(names.size());
  for (const std::optional<ColumnId>& role : {plan.count, plan.weights, plan.cluster, plan.strata}) {
    if (!role) continue;
    if (*role >= plan.variables.front() && *role <= plan.variables.back()) return {};
    if (*role < plan.variables.front()) first = std::max<ColumnId>(first, *role + 1);
    if (*role > plan.variables.back()) end = std::min(end, *role);
  }
  return {first, end};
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
      short_labels_(table.names().size()),
      outer_cells_(table.names().size()),
      run_(run_of_variables(plan_, table.names())) {}

RowBlock RowReader::read(std::size_t most) {
  RowBlock block{LabelRows(plan_.variables.size()), {}};
  while (block.labels.rows() < most && (read_short_row(block) || read_any_row(block))) note_line();
  block.labels.finish();
  return block;
}

// Writes the labels of the run that starts at `at`, and moves past it. Returns whether it could.
bool RowReader::decode_run(const char*& at, const char* end, std::span<std::uint8_t> labels,
                           std::uint8_t& used) {
  const char delimiter = table_.layout().delimiter;
  std::optional<ShortRun> run = decode_even_run({at, end}, delimiter, labels);
  if (!run && patience_ > 0 && delimiter != ' ') {
    run = decode_uneven_run({at, end}, delimiter, pool_, labels);
    patience_ = run ? std::min(patience_ + 1, kPatience) : patience_ - 1;
  }
  if (!run) return false;
  at += run->bytes;
  used = run->used;
  return true;
}

// The fast path, for a run of one-character cells, or nearly so, between others such as a row number or a
// weight.
bool RowReader::read_short_row(RowBlock& block) {
  const auto [first, end] = run_;
  if (first == end) return false;
  const char delimiter = table_.layout().delimiter;
  const std::size_t cells = end - first;
  const std::string_view text =
      table_.unread(kLongestOuterCell * (outer_cells_.size() - cells) + 3 * cells + 2);
  const char* at = text.data();
  const auto take_cell = [&](std::size_t c) {
    return !(outer_cells_[c] = take_plain_cell(at, delimiter)).empty();
  };
  for (std::size_t c = 0; c < first; ++c) {
    if (!take_cell(c) || *at++ != delimiter) return false;
  }
  const bool takes_all = cells == plan_.variables.size();
  std::uint8_t* const row = block.labels.next_row();
  std::uint8_t used = 0;
  if (!decode_run(at, text.data() + text.size(), {takes_all ? row : &short_labels_[first], cells}, used))
    return false;
  for (std::size_t c = end; c < outer_cells_.size(); ++c) {
    if (*at++ != delimiter || !take_cell(c)) return false;
  }
  const std::size_t ending = line_ending_length({at, text.data() + text.size()});
  if (ending == 0) return false;

  table_.pass_line(at + ending - text.data());
  if (!takes_all) std::ranges::transform(plan_.variables, row, [&](ColumnId c) { return short_labels_[c]; });
  std::erase_if(blank_, [&](ColumnId c) { return !outer_cells_[c].empty() || short_labels_[c] != empty_; });
  read_other_cells(outer_cells_, block);
  block.labels.end_row(used);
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
  std::erase_if(blank_, [&](ColumnId c) { return !cells[c].empty(); });
  read_other_cells(cells, block);
  block.labels.add_row(labels_);
  return true;
}

// Before the row's labels are added.
void RowReader::read_other_cells(Cells cells, RowBlock& block) {
  for (const ColumnId c : watched_) {
    if (cells[c].empty() || (cells[c].back() >= '0' && cells[c].back() <= '9')) continue;  // as row ids are
    if (says_total(cells[c], plan_.count.has_value())) block.marked_total[c].push_back(block.labels.rows());
  }
  if (plan_.count) block.weights.counts.push_back(read_count(cells));
  if (plan_.weights) block.weights.survey.push_back(read_weight(cells));
  if (plan_.cluster) block.weights.clusters.push_back(read_label(cells, *plan_.cluster, clusters_));
  if (plan_.strata) block.weights.strata.push_back(read_label(cells, *plan_.strata, strata_));
}

// Refusing here keeps a long column of measurements from filling memory first.
void RowReader::admit_label(std::size_t variable, std::string_view label) {
  if (!is_text(label)) refuse_encoding(table_.file(), table_.line());
  if (++new_labels_[variable] > kSpellingsPerLevel * kMaxLevels &&
      std::ranges::count(plan_.numeric, plan_.variables[variable]) == 0) {
    refuse_level_count(table_.place(), table_.names()[plan_.variables[variable]]);
  }
}

double RowReader::read_count(Cells cells) const {
  const std::string_view cell = trim(cells[*plan_.count]);
  if (may_group_thousands(cell) &&
      (table_.layout().delimiter != ',' || cell.find(',') != std::string::npos)) {
    refuse_cell(cells, *plan_.count,
                "may have a thousands separator or a decimal mark; write counts as plain digits");
  }
  const auto count = parse_local_number(cell);
  if (!count || *count < 0 || *count > kLargestCount) {
    refuse_cell(cells, *plan_.count, "is not a count; give a whole number from 0 to 2^53 in every row");
  }
  if (*count != std::floor(*count)) {
    refuse_cell(cells, *plan_.count,
                "is not a whole number; if these are survey weights, name the column with --weights");
  }
  return std::abs(*count);
}

double RowReader::read_weight(Cells cells) const {
  const auto weight = parse_decimal(trim(cells[*plan_.weights]), table_.layout().delimiter);
  if (!weight || *weight < 0) {
    refuse_cell(cells, *plan_.weights,
                "is not a weight; give a number of at least 0, such as 1.25, in every row");
  }
  return std::abs(*weight);
}

std::uint32_t RowReader::read_label(Cells cells, ColumnId column, LabelNumbers& numbers) const {
  const std::optional<std::uint32_t> number = numbers.of(cells[column]);
  if (!number) refuse_cell(cells, column, kMissingCluster);
  return *number;
}

void RowReader::refuse_cell(Cells cells, ColumnId column, std::string_view fault) const {
  reject("{}, column {}: {} {}", table_.place(), quote(table_.names()[column]), quote(cells[column]), fault);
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
