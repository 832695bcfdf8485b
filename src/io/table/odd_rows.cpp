#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/table/odd_rows.hpp"
#include "text/numbers.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kColumnsExamined = 32;
constexpr std::size_t kRowsSampled = 512, kColumnsSampled = 1024;

struct RowChecker {
  const Reading& reading;
  const CsvTable& table;
  const RowBlock& block;
  const Ragged<LabelId>& labels;
  const RowReader& reader;
  std::size_t rows = block.labels.rows(), columns = std::min(labels.size(), kColumnsExamined);

  std::string text(LabelId label) const { return tidy_label(reader.pool()[label]); }
  const std::string& name(std::size_t v) const { return reading.header.names()[reading.plan.variables[v]]; }
  bool is_word(const std::string& label) const {
    return !parse_local_number(label) && !is_missing_label(label, reading.options) && !is_missing_code(label);
  }
  [[noreturn]] void refuse(std::size_t row, const std::string& fault, std::string_view remedy) const {
    reject("{}, line {}: this row {}; {}", table.file(), reader.line_of(row), fault, remedy);
  }

  // Columns hold their own names: the header is data, or files were joined with their headers.
  void check_header() const {
    std::vector<std::vector<std::size_t>> found;
    bool names_count_up = true;  // as pandas' default names do
    for (std::size_t v = 0; v < columns; ++v) {
      const auto find = [&](const std::string& label) {
        return std::ranges::find(labels[v], label, [&](LabelId id) { return text(id); });
      };
      const auto own = find(tidy_label(name(v)));
      const bool is_tick_box = labels[v].size() == 2 && find("") != labels[v].end();
      if (own != labels[v].end() && !is_tick_box) found.push_back(block.labels.rows_of(v, *own));
      names_count_up &= parse_number(name(v)) == parse_number(name(0)).value_or(0) + static_cast<double>(v);
    }
    if (found.size() < columns && (names_count_up || 3 * found.size() < 2 * columns)) return;
    if (std::cmp_equal(std::ranges::count(found, found[0]), columns) && (columns > 1 || !reading.rules.named))
      refuse(found[0][0], "repeats the header", "remove it, or give --no-header if the file has no header");
    if (reading.rules.named) return;
    reject(
        "{}, line {}: the names here are also values in their columns, so this looks like data; if the file "
        "has no header, give --no-header, and otherwise rename the columns",
        table.file(), table.header_line());
  }

  // The first rows in which a column has a word that it has nowhere else, and whether the rest are numbers.
  std::pair<std::vector<std::size_t>, bool> lone_words(std::size_t v) const {
    std::map<LabelId, std::size_t> only_row;
    const auto see = [&](std::size_t word, LabelId label, Word mask) {
      const auto [row, is_new] = only_row.emplace(label, 64 * word + std::countr_zero(mask));
      if (!is_new || !std::has_single_bit(mask)) row->second = SIZE_MAX;
    };
    block.labels.for_each_label(v, see, kRowsSampled / 64);
    if (std::ranges::all_of(only_row, [](auto& item) { return item.second == SIZE_MAX; })) return {};
    std::vector<std::size_t> lone;
    bool has_numbers = false, has_words = false;
    for (const auto& [label, row] : only_row) {
      has_numbers |= parse_local_number(text(label)).has_value();
      if (!is_word(text(label))) continue;
      has_words |= row == SIZE_MAX;
      if (row != SIZE_MAX && (row > 2 || block.labels.rows_of(v, label).size() == 1)) lone.push_back(row);
    }
    return {lone, has_numbers && !has_words};
  }

  // Units or question texts under the header are words that no other row has. The later rows show how many
  // such words to expect in a row, and k of them have a chance of at most expected^k / k!.
  void check_further_headers() const {
    constexpr double kAmongNumbers = 0.05, kUnlikely = 0.01;
    std::vector<NameList> giveaways(std::min(rows, kRowsSampled));
    std::vector<double> log_chances(giveaways.size());
    for (std::size_t v = 0; v < std::min(labels.size(), kColumnsSampled); ++v) {
      if (reading.header.declared_levels(reading.plan.variables[v]) != nullptr) continue;
      const auto [lone, among_numbers] = lone_words(v);
      for (const std::size_t row : lone) {
        giveaways[row].add(name(v));
        log_chances[row] += std::log((among_numbers ? kAmongNumbers : 1) / giveaways[row].count());
      }
    }
    const std::size_t tested = std::min<std::size_t>(rows / 2, 3);
    std::size_t head = tested;  // with any rows that go on like the first
    while (head < giveaways.size() / 2 &&
           giveaways[head].count() >= std::max<std::size_t>(giveaways[0].count(), 2))
      ++head;
    const auto later = std::span(giveaways).subspan(head);
    double expected = 1.0 / later.size();
    for (const NameList& row : later) expected += 1.0 * row.count() / later.size();
    // Rare labels come together, in unusual rows.
    const std::size_t most = std::ranges::max(later, {}, &NameList::count).count();
    expected = std::max(expected, static_cast<double>(most) - 1);
    for (std::size_t row = 0; row < tested; ++row) {
      const std::size_t count = giveaways[row].count();
      if (row == 2 && giveaways[0].count() + giveaways[1].count() == 0) return;  // the data have begun
      const bool is_unlikely = log_chances[row] + count * std::log(expected) < std::log(kUnlikely);
      const std::string fault = "shares no label with the other rows in " + giveaways[row].text();
      if (is_unlikely && (count > 1 || (row == 0 && log_chances[row] < 0)))
        refuse(row, fault, "remove it if it is a further header, or else mend it or give --na or --levels");
      if (row == 0 && count > 0 && (is_unlikely || count > most))
        reading.note("Line {} {}; remove it if it is a further header.", reader.line_of(0), fault);
    }
  }

  // A note under the table, which a spreadsheet has padded with empty cells.
  void check_footnote() const {
    std::string note;
    for (std::size_t v = 0; v < columns; ++v) {
      LabelId last = 0;
      block.labels.for_each_label(v, [&](std::size_t word, LabelId label, Word mask) {
        if (word == (rows - 1) / 64 && has_row(&mask, (rows - 1) % 64)) last = label;
      });
      if (v == 0) note = text(last);
      if (v > 0 ? !text(last).empty() : !is_word(note) || block.labels.rows_of(0, last).size() > 1) return;
    }
    refuse(rows - 1, "holds only " + quote(note),
           "remove it if it is a note, or write NA in its empty cells");
  }

  // These rows are marked Total: the last one alone, or some that hold half of the counts.
  void check_totals(std::span<const std::size_t> marked, std::string_view column) const {
    const auto& counts = block.weights.counts;
    double rest = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (const std::size_t row : marked) rest -= counts.empty() ? 1 : 2 * counts[row];
    if (rest == 0 || (marked.size() == 1 && marked[0] + 1 == rows))
      refuse(marked[0], "looks like a total of other rows, as column " + quote(column) + " says",
             "remove the totals");
  }
};

}  // namespace

void check_rows(const Reading& reading, const CsvTable& table, const RowReader& reader, const RowBlock& block,
                const Ragged<LabelId>& labels) {
  const RowChecker checker{reading, table, block, labels, reader};
  for (const auto& [c, marked] : block.marked_total) checker.check_totals(marked, reading.header.names()[c]);
  if (reading.rules.levels_known) return;  // any other such row has labels that the model does not know
  if (table.header_line() != 0) checker.check_header();
  for (std::size_t v = 0; v < checker.columns; ++v) {
    for (const LabelId label : labels[v]) {
      if (says_total(reader.pool()[label], reading.plan.count.has_value()))
        checker.check_totals(block.labels.rows_of(v, label), checker.name(v));
    }
  }
  if (checker.columns > 1 && reading.options.empty.empty()) checker.check_footnote();
  if (!reading.plan.count && !reading.plan.weights) checker.check_further_headers();  // those hold numbers
}

}  // namespace hopfit
