#include "structure/row_gains.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {

RowGains::RowGains(VertexModel& model) : model_(model) {
  std::vector<std::uint32_t> patterns;
  fitted_ = log_probabilities(model.predict(patterns));
  const Column& vertex = model.data().columns[model.vertex()];
  cells_.resize(patterns.size());
  for_each_row(model.rows(), model.data().words(), [&](std::size_t row) {
    cells_[row] = std::size_t{patterns[row]} * vertex.levels + vertex.at(row);
  });
}

// With the baseline put in.
std::vector<double> RowGains::log_probabilities(std::span<const double> probabilities) const {
  const auto log_of = [](double probability) { return std::log(std::max(probability, 1e-15)); };
  std::vector<double> logs;
  for (std::size_t first = 0; first < probabilities.size(); first += model_.free_levels()) {
    const std::span<const double> own = probabilities.subspan(first, model_.free_levels());
    logs.push_back(log_of(1 - std::accumulate(own.begin(), own.end(), 0.0)));
    std::ranges::transform(own, std::back_inserter(logs), log_of);
  }
  return logs;
}

double RowGains::design_effect(std::span<const double> x) {
  const std::vector<double> other = log_probabilities(model_.probabilities_at(x));
  std::vector<double> gains(cells_.size());
  std::ranges::transform(cells_, gains.begin(),
                         [&](std::size_t cell) { return fitted_[cell] - other[cell]; });
  return model_.data().design_effect.of(gains, model_.rows());
}

}  // namespace hopfit
