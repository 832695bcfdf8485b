#include "data/serial_correlation.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "data/indicators.hpp"
#include "model/scale.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kShownLags = 20;
constexpr std::size_t kShuffledLags = 100;  // each is one draw of the noise

double count_rows(const std::vector<Word>& rows) {
  return sum_common_rows(std::array{rows.data()}, rows.size(), nullptr);
}

std::vector<Word> observed_rows(const Column& column, std::size_t rows) {
  std::vector<Word> observed(plane_words(rows));
  for (std::size_t w = 0; 64 * w < rows; ++w) observed[w] = rows_in_word(rows, w);
  column.drop_missing(observed);
  return observed;
}

double chance_agreement(const Column& column, std::size_t rows) {
  const std::vector<Word> observed = observed_rows(column, rows);
  std::vector<Word> at_level(observed.size());
  const double total = count_rows(observed);
  double pairs = -total;
  for (std::uint32_t level = 0; level < column.levels; ++level) {
    match_level(column, level, 0, at_level.size(), at_level.data());
    const std::array<const Word*, 2> both{at_level.data(), observed.data()};
    pairs += std::pow(sum_common_rows(both, observed.size(), nullptr), 2);
  }
  return total < 2 ? 1 : pairs / (total * (total - 1));
}

// Calls visit(w, the plane's word w once its rows have moved `lag` later), from the first that has any.
template <class Visit>
void for_each_delayed_word(const Word* plane, std::size_t words, std::size_t lag, const Visit& visit) {
  const std::size_t skipped = lag / 64;
  visit(skipped, plane[0] << lag % 64);
  for (std::size_t w = 1; w + skipped < words; ++w)
    visit(w + skipped, plane[w] << lag % 64 | plane[w - 1] >> 1 >> (63 - lag % 64));
}

std::vector<double> kappas(const Column& column, std::size_t rows, std::span<const std::size_t> lags,
                           double chance) {
  const std::vector<Word> observed = observed_rows(column, rows);
  std::vector<double> by_lag;
  std::vector<Word> kept;
  for (const std::size_t lag : lags) {
    kept.assign(observed.size(), 0);
    for_each_delayed_word(observed.data(), kept.size(), lag,
                          [&](std::size_t w, Word seen) { kept[w] = observed[w] & seen; });
    const double pairs = count_rows(kept);
    for (std::uint32_t b = 0; b < column.planes(); ++b) {
      const Word* plane = column.plane(b);
      for_each_delayed_word(plane, kept.size(), lag,
                            [&](std::size_t w, Word bits) { kept[w] &= ~(plane[w] ^ bits); });
    }
    by_lag.push_back(pairs == 0 ? 0 : (count_rows(kept) / pairs - chance) / (1 - chance));
  }
  return by_lag;
}

double root_mean_square(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

// For each level, whether it lies above the cut that parts the values most evenly.
std::vector<Level> upper_levels(std::span<const double> scores, std::span<const Level> values) {
  std::vector<double> counts(scores.size());
  for (const Level value : values) {
    if (value != kMissingLevel) ++counts[value];
  }
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t level) { return scores[level]; });
  const double half = std::accumulate(counts.begin(), counts.end(), 0.0) / 2;
  std::vector<Level> is_upper(scores.size());
  double below = 0;
  for (const std::size_t level : order) {
    is_upper[level] = below + counts[level] / 2 > half ? 1 : 0;
    below += counts[level];
  }
  return is_upper;
}

}  // namespace

Column comparable_column(const Variable& variable, const Column& column, Columns& halves) {
  constexpr std::uint32_t kManyLevels = 8;
  if (column.levels < (is_scored(variable) ? 3 : kManyLevels)) return column;
  const std::vector<double> scores = linear_scores(variable);
  if (scores.empty()) return column;
  std::vector<Level> values(halves.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = column.at(row);
  const std::vector<Level> is_upper = upper_levels(scores, values);
  for (Level& value : values) value = value == kMissingLevel ? value : is_upper[value];
  halves.add(2, values);
  return halves[halves.size() - 1];
}

std::vector<double> kappas_at(const Column& column, std::size_t rows, std::span<const std::size_t> lags) {
  const double chance = chance_agreement(column, rows);
  return chance < 1 ? kappas(column, rows, lags, chance) : std::vector<double>(lags.size());
}

SerialCorrelation measure_serial_correlation(const Dataset& data, std::uint64_t seed) {
  SerialCorrelation result{.by_lag = {}, .rows = std::min<std::size_t>(data.rows, 1 << 16)};
  if (result.rows < 30) return result;
  std::vector<std::size_t> order(result.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  std::vector<double> sums(std::min(kShownLags, result.rows / 4));
  std::vector<double> shuffled_sums(std::min(kShuffledLags, result.rows / 2));
  std::vector<std::size_t> lags(kShuffledLags);
  std::iota(lags.begin(), lags.end(), 1);
  const std::size_t chosen = std::min<std::size_t>(data.variables.size(), 256);
  for (std::size_t i = 0; i < chosen; ++i) {
    const auto v = static_cast<VariableId>(i * data.variables.size() / chosen);
    const Columns columns = data.source->load({&v, 1});
    Columns halves(result.rows);
    const Column column = comparable_column(data.variables[v], columns[0], halves);
    const double chance = chance_agreement(column, result.rows);
    if (chance >= 1) continue;
    Columns shuffled(result.rows);
    shuffled.add_rows_of(column, order);
    const std::vector<double> own = kappas(column, result.rows, std::span(lags).first(sums.size()), chance);
    const std::vector<double> noise =
        kappas(shuffled[0], result.rows, std::span(lags).first(shuffled_sums.size()), chance);
    std::ranges::transform(sums, own, sums.begin(), std::plus());
    std::ranges::transform(shuffled_sums, noise, shuffled_sums.begin(), std::plus());
    if (++result.variables > 1 && std::abs(own[0]) <= std::abs(result.strongest_correlation)) continue;
    result.strongest = v;
    result.strongest_correlation = own[0];
    result.strongest_noise = root_mean_square(noise);
  }
  if (result.variables == 0) return result;
  for (const double sum : sums) result.by_lag.push_back(sum / static_cast<double>(result.variables));
  result.noise = root_mean_square(shuffled_sums) / static_cast<double>(result.variables);
  return result;
}

}  // namespace hopfit
