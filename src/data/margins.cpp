#include "data/margins.hpp"

#include <algorithm>
#include <numeric>

#include "data/indicators.hpp"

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
  const double* weights = weighting.weights_from(0);
  for_each_row(weighting.used.data(), weighting.used.size(), [&](std::size_t row) {
    std::size_t cell = 0;
    for (const Column& column : columns) {
      const Level level = column.at(row);
      if (level == kMissingLevel) return;
      cell = cell * column.levels + level;
    }
    cells[cell] += weights == nullptr ? 1 : weights[row];
  });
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

}  // namespace

std::vector<double> observed_margin(std::span<const Column> columns, const Weighting& weighting) {
  std::size_t cell_count = 1;
  for (const Column& column : columns) cell_count *= column.levels;
  std::vector<double> cells(cell_count);
  constexpr std::size_t kMostCellsByPlanes = 2000;  // each takes a pass over the rows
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
  constexpr std::size_t kWordsAtOnce = 1 << 15;
  constexpr std::uint32_t kFewLevels = 8;  // each takes a plane
  const std::size_t words = weighting.used.size();
  const std::size_t step = std::max<std::size_t>(kWordsAtOnce / std::max<std::size_t>(words, 1), 1);
  const double total = weighting.total();
  ColumnSummary summary;
  std::vector<VariableId> chunk;
  Indicators indicators;
  std::vector<double> counts;
  for (std::size_t first = 0; first < data.variables.size(); first += step) {
    chunk.resize(std::min(step, data.variables.size() - first));
    std::iota(chunk.begin(), chunk.end(), static_cast<VariableId>(first));
    const Columns columns = data.source->load(chunk);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (weighting.weights.empty() && !columns[c].has_missing && columns[c].levels <= kFewLevels) {
        count_levels(columns[c], weighting, total, indicators, counts);
      } else {
        counts = observed_margin({&columns[c], 1}, weighting);
      }
      const double seen = std::accumulate(counts.begin(), counts.end(), 0.0);
      for (const double count : counts)
        summary.frequencies.add(seen > 0 ? count / seen : 1.0 / columns[c].levels);
      summary.frequencies.end_list();
      const bool has_missing =
          columns[c].has_missing && columns[c].levels > 1 &&
          sum_common_rows(std::array{weighting.used.data(), columns[c].missing()}, words, nullptr) > 0;
      summary.has_missing.push_back(has_missing);
      if (!has_missing) continue;
      summary.mean_missing += (1 - seen / total) / static_cast<double>(data.variables.size());
      summary.most_missing = std::max(summary.most_missing, 1 - seen / total);
    }
  }
  return summary;
}

}  // namespace hopfit
