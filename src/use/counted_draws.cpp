#include "use/counted_draws.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace hopfit {
namespace {

Columns rows_from(const Columns& columns, std::span<const std::size_t> rows) {
  Columns chosen(rows.size());
  for (std::size_t c = 0; c < columns.size(); ++c) chosen.add_rows_of(columns[c], rows);
  return chosen;
}

std::vector<std::size_t> first_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// One for each observation of an incomplete row, and one for any other row.
std::vector<std::size_t> wanted_draws(const Columns& columns, std::span<const double> counts) {
  std::vector<Word> complete(plane_words(columns.rows()), ~Word{0});
  for (std::size_t c = 0; c < columns.size(); ++c) columns[c].drop_missing(complete);
  std::vector<std::size_t> draws(counts.size(), 1);
  for (std::size_t row = 0; row < counts.size(); ++row) {
    if (!has_row(complete.data(), row)) draws[row] = static_cast<std::size_t>(std::max(counts[row], 1.0));
  }
  return draws;
}

// The most draws for one row that keep the copies within about a second's work and some tens of megabytes.
std::size_t affordable_draws(std::span<const std::size_t> wanted, std::size_t variables) {
  const std::size_t most_copies = 30'000'000 / (variables + 30);
  for (std::size_t limit = most_copies + 1;; limit = (limit + 1) / 2) {
    std::size_t copies = 0;
    for (const std::size_t draws : wanted) copies += std::min(draws, limit) - 1;
    if (copies <= most_copies) return limit;
  }
}

}  // namespace

CountedDraws::CountedDraws(const Dataset& data, bool split) : data_(data), columns_(data.load_all()) {
  if (!split || data.weights.counts.empty()) return;
  draws_ = wanted_draws(columns_, data.weights.counts);
  const std::size_t limit = affordable_draws(draws_, columns_.size());
  std::vector<std::size_t> rows = first_rows(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row) {
    if (draws_[row] > limit) draws_[row] = limit_ = limit;
    rows.insert(rows.end(), draws_[row] - 1, row);
  }
  columns_ = rows_from(columns_, rows);
}

CompletedRows CountedDraws::gather(const Columns& completed) const {
  if (draws_.empty()) return {completed, data_.weights, first_rows(data_.rows)};
  CompletedRows gathered;
  std::vector<std::size_t> kept;
  std::vector<Level> values(completed.size());
  for (std::size_t row = 0, next_copy = data_.rows; row < data_.rows; ++row) {
    const auto count = static_cast<std::size_t>(data_.weights.counts[row]);
    std::map<std::vector<Level>, std::pair<std::size_t, double>>
        distinct;  // a row that has it, and its count
    for (std::size_t draw = 0; draw < draws_[row]; ++draw) {
      const std::size_t drawn = draw == 0 ? row : next_copy++;
      for (std::size_t v = 0; v < values.size(); ++v) values[v] = completed[v].at(drawn);
      const std::size_t share = count / draws_[row] + (draw < count % draws_[row] ? 1 : 0);
      distinct.try_emplace(values, drawn, 0).first->second.second += static_cast<double>(share);
    }
    for (const auto& [levels, found] : distinct) {
      kept.push_back(found.first);
      gathered.origins.push_back(row);
      gathered.weights.counts.push_back(found.second);
      gathered.weights.add_like(data_.weights, row);
    }
  }
  gathered.columns = rows_from(completed, kept);
  return gathered;
}

}  // namespace hopfit
