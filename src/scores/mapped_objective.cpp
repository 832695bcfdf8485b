#include "scores/mapped_objective.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {

void MappedObjective::measure(Point& point, PaddedMatrix* information) {
  const bool maps = information != nullptr && inner_.has_information();
  Point inner{map_.times(point.x), {}};
  if (maps) full_.reset(inner.x.size() - inner_.first_parameter());
  inner_.measure(inner, maps ? &full_ : nullptr);
  point.value = inner.value;
  point.noise = inner.noise;
  point.gradient = map_.transposed_times(inner.gradient);
  if (information == nullptr) return;
  maps ? map_information(*information) : differentiate(point.x, *information);
}

void MappedObjective::map_information(PaddedMatrix& information) {
  const std::size_t first = inner_.first_parameter();
  std::vector<double> row(first + full_.size());
  for (std::size_t i = 0; i < full_.size(); ++i) {
    for (std::size_t j = 0; j < full_.size(); ++j) row[first + j] = full_[std::min(i, j)][std::max(i, j)];
    const std::vector<double> mapped = map_.transposed_times(row);
    for (const auto& [column, value] : map_.rows[first + i]) {
      for (std::size_t j = column; j < mapped.size(); ++j) information[column][j] += value * mapped[j];
    }
  }
}

void MappedObjective::differentiate(std::span<const double> x, PaddedMatrix& information) {
  constexpr double kStep = 2e-5;      // balances rounding against the third derivative
  constexpr double kUsualEntry = 50;  // a covariate's far value has a larger one, and needs a shorter step
  std::vector<double> steps(x.size(), kStep);
  for (const auto& [column, value] : map_.rows.items())
    steps[column] = std::min(steps[column], kStep * kUsualEntry / std::max(std::abs(value), kUsualEntry));
  Point moved;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const double step : {steps[i], -steps[i]}) {
      moved.x.assign(x.begin(), x.end());
      moved.x[i] += step;
      evaluate(moved);
      for (std::size_t j = i; j < x.size(); ++j) information[i][j] -= moved.gradient[j] / (2 * step);
    }
  }
}

void MappedObjective::precondition(std::span<double> vector, GaussianPrior* /*prior*/) {
  std::ranges::transform(vector, scales_, vector.begin(), std::multiplies());
}

double MappedObjective::information_cost() const {
  return inner_.has_information() ? inner_.information_cost() : 2 * static_cast<double>(map_.columns);
}

}  // namespace hopfit
