#include "estimate/starting_rows.hpp"

#include <algorithm>
#include <numeric>

#include "inference/random.hpp"
#include "inference/row_block.hpp"

namespace hopfit {
namespace {

// One row from each of kBlockRows equal shares of the total weight.
std::vector<std::size_t> stratified_rows(std::size_t rows, const Weighting& weighting, std::uint64_t seed) {
  const double* weights = weighting.weights_from(0);
  const double total =
      weights == nullptr ? static_cast<double>(rows) : std::accumulate(weights, weights + rows, 0.0);
  std::vector<std::size_t> chosen;
  std::size_t row = 0;
  double before = 0;
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    const double target = (static_cast<double>(i) + random_uniform(seed, i)) / kBlockRows * total;
    if (weights == nullptr) row = std::min(static_cast<std::size_t>(target), rows - 1);
    while (weights != nullptr && row + 1 < rows && before + weights[row] <= target) before += weights[row++];
    chosen.push_back(row);
  }
  return chosen;
}

}  // namespace

Columns starting_rows(const Dataset& data, const Weighting& weighting, std::span<const VariableId> variables,
                      std::uint64_t seed) {
  constexpr std::size_t kValuesAtOnce = 1 << 24;
  const std::size_t step = kValuesAtOnce / data.rows + 1;
  const std::vector<std::size_t> rows = stratified_rows(data.rows, weighting, seed);
  Columns result(kBlockRows);
  for (std::size_t first = 0; first < variables.size(); first += step) {
    const Columns columns =
        data.source->load(variables.subspan(first, std::min(step, variables.size() - first)));
    for (std::size_t c = 0; c < columns.size(); ++c) result.add_rows_of(columns[c], rows);
  }
  return result;
}

}  // namespace hopfit
