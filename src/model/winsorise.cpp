#include "model/winsorise.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {
namespace {

double middle_value(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

std::vector<double> winsorised(std::span<const double> values, double fence) {
  constexpr double kNormalOverMad = 1.4826;
  std::vector<double> result(values.begin(), values.end());
  if (result.empty()) return result;
  const double median = middle_value(result);
  std::vector<double> distances = result;
  for (double& distance : distances) distance = std::abs(distance - median);
  const double reach = fence * kNormalOverMad * middle_value(distances);
  if (reach == 0) return result;
  for (double& value : result) value = std::clamp(value, median - reach, median + reach);
  return result;
}

}  // namespace hopfit
