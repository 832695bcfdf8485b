#include "data/margins.hpp"

#include <algorithm>
#include <numeric>

#include "data/indicators.hpp"
#include "data/shipped_columns.hpp"
#include "machine/control.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

// Splits `rows` by the first column's level, and each part by the rest. `rows` is followed by scratch planes.
void count_cells(std::span<const Column> columns, Word* rows, const Weighting& weighting,
                 std::span<double> cells) {
  const std::size_t words = weighting.used.size();
  const Column& column = columns.front();
  const std::size_t stride = cells.size() / column.levels;
  Word* const part = rows + words;
  column.drop_missing({rows, words});
  for (std::uint32_t level = 0; level < column.levels; ++level) {
    match_level(column, level, 0, words, part);
    if (columns.size() == 1) {
      cells[level] =
          sum_common_rows(std::array<const Word*, 2>{rows, part}, words, weighting.weights_from(0));
      continue;
    }
    Word any = 0;
    for (std::size_t w = 0; w < words; ++w) any |= part[w] &= rows[w];
    if (any != 0) count_cells(columns.subspan(1), part, weighting, cells.subspan(level * stride, stride));
  }
}

void count_row_by_row(std::span<const Column> columns, const Weighting& weighting, std::span<double> cells) {
  constexpr std::size_t kWordsAtOnce = 64;
  std::vector<std::uint16_t> levels(64 * kWordsAtOnce);
  std::vector<std::size_t> cell_of(levels.size());
  std::vector<const Word*> planes;
  for (std::size_t first = 0; first < weighting.used.size(); first += kWordsAtOnce) {
    const std::size_t words = std::min(kWordsAtOnce, weighting.used.size() - first);
    std::vector<Word> rows(&weighting.used[first], &weighting.used[first] + words);
    std::ranges::fill(cell_of, 0);
    for (const Column& column : columns) {
      column.drop_missing(rows, first);
      if (column.levels == 1) continue;
      planes.clear();
      for (std::uint32_t b = 0; b < column.planes(); ++b) planes.push_back(column.plane(b) + first);
      planes_to_keys(planes, words, levels.data());
      for (std::size_t row = 0; row < 64 * words; ++row)
        cell_of[row] = cell_of[row] * column.levels + levels[row];
    }
    const double* weights = weighting.weights_from(first);
    for_each_row(rows.data(), words,
                 [&](std::size_t row) { cells[cell_of[row]] += weights == nullptr ? 1 : weights[row]; });
  }
}

// Of a complete column among `total` unweighted rows, where the baseline has what the others leave.
void count_levels(const Column& column, const Weighting& weighting, double total, Indicators& indicators,
                  std::vector<double>& counts) {
  const std::size_t words = weighting.used.size();
  indicators.assign({&column, 1}, 0, words);
  counts.assign(1, total);
  for (const Word* plane : indicators.of(0)) {
    counts.push_back(sum_common_rows(std::array{weighting.used.data(), plane}, words, nullptr));
    counts.front() -= counts.back();
  }
}

struct ColumnCounts {
  Ragged<double> counts;  // by level
  std::vector<bool> has_missing;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(counts, has_missing);
  }
};

struct CountingTask {
  static constexpr std::string_view kKind = "count";
  using Round = NoRound;
  using Request = ShippedColumns;
  using Result = ColumnCounts;

  ColumnCounts run(NoRound /*round*/, const ShippedColumns& shipped) const {
    constexpr std::uint32_t kFewLevels = 8;  // each takes a plane
    const Columns columns = shipped.load();
    const std::vector<Word>& used = weighting->used;
    Indicators indicators;
    std::vector<double> counts;
    ColumnCounts found;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const Column& column = columns[c];
      if (weighting->weights.empty() && !column.has_missing && column.levels <= kFewLevels) {
        count_levels(column, *weighting, total, indicators, counts);
      } else {
        counts = observed_margin({&column, 1}, *weighting);
      }
      found.counts.push_back(counts);
      found.has_missing.push_back(
          column.has_missing && column.levels > 1 &&
          sum_common_rows(std::array{used.data(), column.missing()}, used.size(), nullptr) > 0);
    }
    return found;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(weighting, total);
  }

  Lent<Weighting> weighting;
  double total = 0;
};

void add_to_summary(const ColumnCounts& found, double total, std::size_t variables, ColumnSummary& summary) {
  for (std::size_t c = 0; c < found.counts.size(); ++c) {
    const std::span<const double> counts = found.counts[c];
    const double seen = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (const double count : counts)
      summary.frequencies.add(seen > 0 ? count / seen : 1 / static_cast<double>(counts.size()));
    summary.frequencies.end_list();
    summary.has_missing.push_back(found.has_missing[c]);
    if (!found.has_missing[c]) continue;
    summary.mean_missing += (1 - seen / total) / static_cast<double>(variables);
    summary.most_missing = std::max(summary.most_missing, 1 - seen / total);
  }
}

}  // namespace

std::vector<double> observed_margin(std::span<const Column> columns, const Weighting& weighting) {
  check_cancelled();
  std::size_t cell_count = 1;
  for (const Column& column : columns) cell_count *= column.levels;
  std::vector<double> cells(cell_count);
  constexpr std::size_t kMostCellsByPlanes = 200;  // each takes a pass over the rows
  if (cell_count > kMostCellsByPlanes) {
    count_row_by_row(columns, weighting, cells);
    return cells;
  }
  std::vector<Word> planes((columns.size() + 1) * weighting.used.size());
  std::ranges::copy(weighting.used, planes.begin());
  count_cells(columns, planes.data(), weighting, cells);
  return cells;
}

ColumnSummary summarise_columns(const Dataset& data, const Weighting& weighting) {
  constexpr std::size_t kWordsAtOnce = 1 << 16;
  constexpr double kSecondsPerWord = 5e-9;
  const std::size_t words = std::max<std::size_t>(weighting.used.size(), 1);
  const std::size_t step = std::max<std::size_t>(kWordsAtOnce / words, 1);
  const std::size_t size = data.variables.size();
  const auto chunk = [&](std::size_t shard) {
    std::vector<VariableId> variables(std::min(step, size - shard * step));
    std::iota(variables.begin(), variables.end(), static_cast<VariableId>(shard * step));
    return ShippedColumns(*data.source, std::move(variables));
  };
  const CountingTask task{weighting, weighting.total()};
  ColumnSummary summary;
  summary.frequencies.reserve(size, 2 * size);
  Sharded(task).map_reduce({.count = (size + step - 1) / step,
                            .seconds = size > step ? kSecondsPerWord * static_cast<double>(words * size) : 0,
                            .may_travel = size > step && ShippedColumns::are_within_reach(*data.source),
                            .is_for_readers = true},
                           {}, chunk, [&](std::size_t, ColumnCounts&& found) {
                             add_to_summary(found, task.total, size, summary);
                           });
  return summary;
}

}  // namespace hopfit
