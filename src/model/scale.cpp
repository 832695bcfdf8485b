#include "model/scale.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace hopfit {

bool has_scores(std::span<const Variable> variables) { return std::ranges::any_of(variables, is_scored); }

bool declares_scales(std::span<const Variable> variables) {
  return std::ranges::any_of(variables, [](const Variable& variable) { return !variable.scores.empty(); });
}

std::vector<double> level_values(const Variable& variable) {
  std::vector<double> values;
  for (std::string_view level : variable.levels) {
    if (level.starts_with('+')) level.remove_prefix(1);
    const char* const end = level.data() + level.size();
    const auto [stop, error] = std::from_chars(level.data(), end, values.emplace_back());
    if (error != std::errc() || stop != end || !std::isfinite(values.back())) return {};
  }
  return values;
}

std::vector<double> linear_scores(const Variable& variable) {
  if (variable.scale != Scale::kNominal) return variable.scores;
  std::vector<double> values = level_values(variable);
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values)
    value = static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin() + 1);
  return values;
}

std::vector<double> quadratic_scores(std::span<const double> ranks) {
  const auto levels = static_cast<double>(ranks.size());
  const double norm = std::sqrt(levels * (levels * levels - 1) * (levels * levels - 4) / 180);
  std::vector<double> scores;
  for (const double rank : ranks)
    scores.push_back((std::pow(rank - (levels + 1) / 2, 2) - (levels * levels - 1) / 12) / norm);
  return scores;
}

double deviation_of(std::span<const double> values, std::span<const double> shares) {
  const double mean = std::inner_product(values.begin(), values.end(), shares.begin(), 0.0);
  double variance = 0;
  for (std::size_t l = 0; l < values.size(); ++l) variance += shares[l] * std::pow(values[l] - mean, 2);
  return std::sqrt(variance);
}

void declare_order(Variable& variable) {
  const bool is_needed = variable.levels.size() > 2;
  variable.scale = is_needed ? Scale::kOrdered : Scale::kNominal;
  variable.scores.resize(is_needed ? variable.levels.size() : 0);
  std::iota(variable.scores.begin(), variable.scores.end(), 1);
}

}  // namespace hopfit
