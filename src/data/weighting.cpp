#include "data/weighting.hpp"

#include <algorithm>
#include <array>

#include "data/bit_kernels.hpp"

namespace hopfit {

Weighting::Weighting(std::size_t rows, const RowWeights& given)
    : used(plane_words(rows)), design(rows, given) {
  if (given.counts.empty() && given.survey.empty()) {
    std::fill_n(used.begin(), rows / 64, ~Word{0});
    if (rows % 64 != 0) used[rows / 64] = rows_in_word(rows, rows / 64);
    observations = static_cast<double>(rows);
    return;
  }
  const auto count = [&](std::size_t row) { return given.counts.empty() ? 1 : given.counts[row]; };
  const double largest = given.survey.empty() ? 1 : std::ranges::max(given.survey);
  const auto survey = [&](std::size_t row) { return given.survey.empty() ? 1 : given.survey[row] / largest; };
  double sum = 0;
  double sum_of_squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!(count(row) * survey(row) > 0)) continue;
    used[row / 64] |= Word{1} << row % 64;
    observations += count(row);
    sum += count(row) * survey(row);
    sum_of_squares += count(row) * survey(row) * survey(row);
  }
  const auto per_row = [&](const auto& value) {
    std::vector<double> values(64 * used.size());
    for (std::size_t row = 0; row < rows; ++row) values[row] = value(row);
    return values;
  };
  if (sum == observations) {  // no used row has a survey weight below the largest
    if (!given.counts.empty()) weights = per_row(count);
    return;
  }
  const double scale = sum / sum_of_squares;
  weights = per_row([&](std::size_t row) { return count(row) * survey(row) * scale; });
  squares = per_row([&](std::size_t row) { return weights[row] * survey(row) * scale; });
  if (!given.counts.empty()) counts = per_row(count);
}

double Weighting::total() const {
  return sum_common_rows(std::array{used.data()}, used.size(), weights_from(0));
}

double Weighting::mean(std::span<const double> values) const {
  long double sum = 0;
  long double total = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    if (weight > 0) sum += weight * values[row];
    total += weight;
  }
  return static_cast<double>(sum / total);
}

}  // namespace hopfit
