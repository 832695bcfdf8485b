#include "estimate/equations/starting_rows.hpp"

#include <algorithm>
#include <numeric>

#include "inference/random.hpp"

namespace hopfit {
namespace {

// One row from each of `count` equal shares of the total weight.
std::vector<std::size_t> stratified_rows(std::size_t rows, const Weighting& weighting, std::size_t count,
                                         std::uint64_t seed) {
  const double* weights = weighting.weights_from(0);
  const double total = weighting.total();
  std::vector<std::size_t> chosen;
  std::size_t row = 0;
  double before = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double target =
        (static_cast<double>(i) + random_uniform(seed, i)) / static_cast<double>(count) * total;
    if (weights == nullptr) row = std::min(static_cast<std::size_t>(target), rows - 1);
    while (weights != nullptr && row + 1 < rows && before + weights[row] <= target) before += weights[row++];
    chosen.push_back(row);
  }
  for (std::size_t i = 1; i < count; ++i) std::swap(chosen[i], chosen[random_bits(~seed, i) % (i + 1)]);
  return chosen;
}

}  // namespace

Columns starting_rows(const Dataset& data, const Weighting& weighting, std::size_t count,
                      std::uint64_t seed) {
  constexpr std::size_t kValuesAtOnce = 1 << 24;
  const std::vector<std::size_t> rows = stratified_rows(data.rows, weighting, count, seed);
  Columns result(count);
  std::vector<VariableId> some;
  while (result.size() < data.variables.size()) {
    some.resize(std::min(kValuesAtOnce / data.rows + 1, data.variables.size() - result.size()));
    std::iota(some.begin(), some.end(), static_cast<VariableId>(result.size()));
    const Columns columns = data.source->load(some);
    for (std::size_t c = 0; c < columns.size(); ++c) result.add_rows_of(columns[c], rows);
  }
  return result;
}

}  // namespace hopfit
