#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "input/table_checks.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kRowsExamined = 2000, kCandidatesExamined = 16;

using FirstRows = std::span<const Record>;

std::vector<Record> full_rows(const Reading& reading, std::size_t most) {
  std::vector<Record> rows = reading.peek(most);
  std::erase_if(rows, [&](const Record& row) { return row.cells.size() < reading.header.names().size(); });
  return rows;
}

// A column's values, if all are whole numbers of at least 0.
std::vector<double> whole_values(FirstRows rows, ColumnId column) {
  std::vector<double> values;
  for (const Record& row : rows) {
    values.push_back(parse_local_number(trim(row.cells[column])).value_or(-1));
    if (values.back() < 0 || values.back() != std::floor(values.back())) return {};
  }
  return values;
}

// They neither number the rows nor are all 0 or 1.
bool could_be_counts(const std::vector<double>& values, std::string_view name) {
  const auto jump = std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; });
  if (values.empty() || fold_case(name) == "id" || fold_case(name).ends_with("_id")) return false;
  return std::ranges::max(values) > 1 && (jump != values.end() || suggests_counts(name));
}

// The counts of a sparse table without its zeros: 1 is the commonest, and the large ones are scattered.
bool has_shape_of_counts(const std::vector<double>& values) {
  std::map<double, std::size_t> rows_with;
  for (const double value : values) ++rows_with[value];
  const auto commonest = std::ranges::max_element(rows_with, {}, [](auto& item) { return item.second; });
  return std::ranges::min(values) == 1 && commonest->first == 1 &&
         std::ranges::max(values) > rows_with.size() + 1.0;
}

bool rows_are_distinct(FirstRows rows, std::span<const ColumnId> columns) {
  std::set<std::vector<std::string_view>> seen;
  return std::ranges::all_of(rows, [&](const Record& row) {
    std::vector<std::string_view> cells;
    for (const ColumnId c : columns) cells.push_back(row.cells[c]);
    return seen.insert(std::move(cells)).second;
  });
}

// The pairs of equal rows that a sample of individuals would have, if the columns were independent.
double expected_repeats(FirstRows rows, std::span<const ColumnId> columns) {
  const auto n = static_cast<double>(rows.size());
  double pairs = n * (n - 1) / 2;
  for (std::size_t i = 0; i < columns.size() && pairs > 1e-3; ++i) {
    std::map<std::string_view, double> shares;
    for (const Record& row : rows) shares[row.cells[columns[i]]] += 1 / n;
    double agreement = 0;
    for (const auto& [label, share] : shares) agreement += share * share;
    pairs *= agreement;
  }
  return pairs;
}

// A table of cells lists each combination once. Individuals do so with a chance of about
// exp(-expected_repeats). The table may have more dimensions than the model uses, so the columns left out are
// added one by one. Any rows become distinct that way, so it then takes the repeats of a nearly full table.
bool lists_cells(FirstRows rows, std::vector<ColumnId> dimensions, std::vector<ColumnId> others,
                 ColumnId counts, std::string_view name) {
  const bool is_all_that_is_left = others == std::vector{counts};
  const auto is_no_dimension = [&](ColumnId c) { return c == counts || rows_are_distinct(rows, {&c, 1}); };
  std::erase(dimensions, counts);
  if (!std::ranges::all_of(dimensions, is_no_dimension)) std::erase_if(dimensions, is_no_dimension);
  std::erase_if(others, is_no_dimension);
  const bool ends_with_counts =
      counts + 1 == rows[0].cells.size() && has_shape_of_counts(whole_values(rows, counts));
  const double convincing = ends_with_counts ? 0.5 : std::min(static_cast<double>(rows.size()) / 4, 12.0);
  double least_repeats = is_all_that_is_left ? 0.5 : convincing;
  if (suggests_counts(name) || (ends_with_counts && is_all_that_is_left)) least_repeats = 0;
  for (std::size_t added = 0; !dimensions.empty() && expected_repeats(rows, dimensions) >= least_repeats;
       ++added) {
    if (rows_are_distinct(rows, dimensions)) return true;
    if (added == others.size()) break;
    dimensions.push_back(others[added]);
    least_repeats = convincing;
  }
  return false;
}

// A two-way table has counts, of which few are equal, in all its columns but perhaps the first.
void check_for_cross_table(const Reading& reading, std::span<const ColumnId> columns) {
  constexpr std::size_t kLargestSide = 30;
  const std::vector<Record> rows = full_rows(reading, columns.size() > kLargestSide ? 0 : kLargestSide + 1);
  if (rows.size() < 2 || rows.size() > kLargestSide) return;
  if (!parse_whole(trim(rows[0].cells[columns[0]]))) columns = columns.subspan(1);
  std::set<double> distinct;
  for (const ColumnId c : columns) {
    const std::vector<double> values = whole_values(rows, c);
    if (values.empty()) return;
    distinct.insert(values.begin(), values.end());
  }
  const std::size_t cells = rows.size() * columns.size();
  if (columns.size() < 2 || 3 * distinct.size() <= 2 * cells || *distinct.rbegin() <= cells) return;
  reject(
      "{}: hardly a number comes twice, so this looks like a two-way table of counts; give one row a cell, "
      "with its two labels and a column named count, as R's as.data.frame(table) does",
      reading.header.file());
}

// Codes take a few values, and rows with the same count differ in them.
bool holds_codes(FirstRows rows, ColumnId column, ColumnId counts) {
  constexpr std::size_t kMostCodes = 12;
  std::set<std::string_view> labels;
  std::map<std::string_view, std::string_view> by_count;
  bool follows_counts = true;
  for (const Record& row : rows) {
    const std::string_view label = row.cells[column];
    labels.insert(label);
    follows_counts &= by_count.try_emplace(row.cells[counts], label).first->second == label;
  }
  return !follows_counts && labels.size() <= std::min(rows.size() / 4, kMostCodes);
}

// Percentages and running totals describe a cell, which the columns in front of the counts already name.
void check_for_shares(const Reading& reading) {
  const Header& header = reading.header;
  const RowPlan& plan = reading.plan;
  const auto after = std::ranges::upper_bound(plan.variables, *plan.count);
  if (after == plan.variables.end() || header.is_selection()) return;
  const std::vector<Record> rows = full_rows(reading, kRowsExamined);
  if (rows.size() < 2 || !rows_are_distinct(rows, {plan.variables.begin(), after})) return;
  std::string remedy;
  for (const ColumnId c : std::span(after, plan.variables.end())) {
    const auto is_figure = [&](const Record& row) {
      return parse_decimal(trim(row.cells[c].substr(0, row.cells[c].find('%'))), ';').has_value();
    };
    if (2 * std::ranges::count_if(rows, is_figure) > std::ssize(rows) && !holds_codes(rows, c, *plan.count))
      remedy += " --drop " + shell_word(header.names()[c]);
  }
  if (remedy.empty()) return;
  reject(
      "{}: the numbers that follow the counts look like percentages or totals of the cells; "
      "give{} if they are, and otherwise list the variables with --columns",
      header.file(), remedy);
}

}  // namespace

bool suggests_counts(std::string_view name) {
  static constexpr std::string_view kNames[] = {"n",       "num",   "number",      "counts", "cnt",
                                                "cases",   "freqs", "frequencies", "total",  "people",
                                                "persons", "wt",    "obs"};
  return std::ranges::find(kNames, fold_case(name)) != std::end(kNames);
}

void check_counts(const Reading& reading) {
  const auto& [header, plan, rules, options, notes, peek] = reading;
  if (plan.count && !rules.named) check_for_shares(reading);
  if (plan.count || plan.weights || rules.keep_empty_rows) return;
  if (!rules.levels_known) check_for_cross_table(reading, plan.variables);
  std::vector<ColumnId> others = header.left_out(plan.variables);
  if (others.size() > kCandidatesExamined) others.erase(others.begin(), others.end() - kCandidatesExamined);
  const auto is_likely = [&](ColumnId c) { return suggests_counts(reading.header.names()[c]); };
  std::vector<ColumnId> candidates = others;
  if (!rules.named && !header.is_selection()) {
    std::ranges::copy_if(
        std::span(plan.variables).first(std::min(plan.variables.size() - 1, kCandidatesExamined)),
        std::back_inserter(candidates), is_likely);
    if (options.no_header) candidates.push_back(plan.variables.front());  // as `uniq -c` has them
    candidates.push_back(plan.variables.back());
  }
  const std::vector<Record> rows = full_rows(reading, candidates.empty() ? 0 : kRowsExamined);
  if (rows.size() < 2) return;
  std::ranges::reverse(candidates);  // counts usually come last
  std::ranges::stable_partition(candidates, is_likely);
  for (const ColumnId c : candidates) {
    const std::string& name = header.names()[c];
    if (!could_be_counts(whole_values(rows, c), name) || !lists_cells(rows, plan.variables, others, c, name))
      continue;
    reject(
        "{0}: no combination of labels comes twice, so this looks like a table of cells with their counts in "
        "column {1}; if it is, give --count {1}, and if each row is one observation, give --drop {1}{2}",
        header.file(), shell_word(name),
        std::ranges::binary_search(plan.variables, c) ? " or list the variables with --columns" : "");
  }
}

}  // namespace hopfit
