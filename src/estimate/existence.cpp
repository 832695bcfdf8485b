#include "estimate/existence.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace hopfit {

double rounding_curvature(double total) { return std::max(1e-9, 1e-13 * total); }

bool looks_finite(const TermSet& terms, std::span<const double> parameters) {
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t j = terms.offset(t); terms.is_generator(t) && j < terms.offset(t + 1); ++j) {
      if (std::abs(parameters[j]) > kImplausibleParameter) return false;
    }
  }
  return true;
}

// A dependent parameter's pivot is the damping times the squared length of its null vector.
std::vector<std::size_t> dependent_parameters(const Cholesky& information, double damping) {
  std::vector<std::size_t> dependent;
  for (std::size_t j = 0; j < information.size(); ++j) {
    if (information.pivot(j) < 1e4 * damping) dependent.push_back(j);
  }
  return dependent;
}

PaddedMatrix& NullSpace::copy_information(Cholesky& to) const {
  PaddedMatrix& matrix = to.reset(information_.size());
  std::copy_n(information_[0], matrix.size() * matrix.stride(), matrix[0]);
  return matrix;
}

bool NullSpace::assign(Objective& objective, Point& point, double damping) {
  information_.reset(point.x.size() - objective.first_parameter());
  objective.measure(point, &information_);
  copy_information(damped_).add_to_diagonal(damping_ = damping);
  return std::isfinite(point.value) && damped_.factor(0);
}

// With damping d, multiplying by d (H + d)^-1 keeps a null direction and shrinks one of curvature c by
// d / (c + d). A few such products project an arbitrary vector onto the null space.
void NullSpace::project(std::span<double> vector) {
  constexpr int kProducts = 6;
  vector = vector.last(damped_.size());
  for (int product = 0; product < kProducts; ++product) {
    damped_.solve(vector);
    for (double& value : vector) value *= damping_;
  }
}

bool NullSpace::mark(std::vector<bool>& undetermined) {
  constexpr int kProbes = 3;
  constexpr double kSmallestComponent = 1e-4;
  std::minstd_rand random(undetermined.size());
  std::vector<double> probe(damped_.size());
  const std::size_t first = undetermined.size() - probe.size();
  bool any = false;
  for (int p = 0; p < kProbes; ++p) {
    for (double& value : probe) value = static_cast<double>(random() % 2001) / 500 - 2;
    project(probe);
    for (std::size_t j = 0; j < probe.size(); ++j) {
      if (std::abs(probe[j]) > kSmallestComponent) undetermined[first + j] = any = true;
    }
  }
  return any;
}

bool mark_empty_cells(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                      std::span<double> margin, std::vector<bool>& undetermined) {
  if (std::ranges::min(margin) > 0) return false;
  for_each_line(terms, term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
    for (std::size_t i = 1; i < length; ++i)
      margin[first + i * stride] = std::min(margin[first + i * stride], margin[first]);
  });
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    if (margin[cell] <= 0) undetermined[cells[cell]] = true;
  }
  return true;
}

}  // namespace hopfit
