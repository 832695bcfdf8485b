#include "data/serial_correlation.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace hopfit {
namespace {

constexpr std::size_t kShownLags = 20;
constexpr std::size_t kShuffledLags = 100;  // each is one draw of the noise

double chance_agreement(std::span<const Level> values, std::uint32_t levels) {
  std::vector<double> counts(levels);
  for (const Level value : values) {
    if (value != kMissingLevel) ++counts[value];
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double pairs = std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0) - total;
  return total < 2 ? 1 : pairs / (total * (total - 1));
}

std::vector<double> kappas(std::span<const Level> values, std::size_t lags, double chance) {
  std::vector<double> by_lag;
  for (std::size_t lag = 1; lag <= lags; ++lag) {
    std::uint32_t pairs = 0;
    std::uint32_t equal = 0;
    for (std::size_t row = lag; row < values.size(); ++row) {
      const bool seen = std::max(values[row], values[row - lag]) != kMissingLevel;
      pairs += seen;
      equal += seen & (values[row] == values[row - lag]);
    }
    by_lag.push_back(pairs == 0 ? 0 : (static_cast<double>(equal) / pairs - chance) / (1 - chance));
  }
  return by_lag;
}

double root_mean_square(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

}  // namespace

SerialCorrelation measure_serial_correlation(const Dataset& data, std::uint64_t seed) {
  SerialCorrelation result{.by_lag = {}, .rows = std::min<std::size_t>(data.rows, 1 << 16)};
  if (result.rows < 30) return result;
  std::vector<std::size_t> order(result.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  std::vector<double> sums(std::min(kShownLags, result.rows / 4));
  std::vector<double> shuffled_sums(std::min(kShuffledLags, result.rows / 2));
  std::vector<Level> values(result.rows);
  std::vector<Level> shuffled(result.rows);
  const std::size_t chosen = std::min<std::size_t>(data.variables.size(), 256);
  for (std::size_t i = 0; i < chosen; ++i) {
    const auto v = static_cast<VariableId>(i * data.variables.size() / chosen);
    const Columns columns = data.source->load({&v, 1});
    for (std::size_t row = 0; row < result.rows; ++row)
      shuffled[order[row]] = values[row] = columns[0].at(row);
    const double chance = chance_agreement(values, columns[0].levels);
    if (chance >= 1) continue;
    const std::vector<double> own = kappas(values, sums.size(), chance);
    const std::vector<double> noise = kappas(shuffled, shuffled_sums.size(), chance);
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
