#include "estimate/whole/piece_likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/existence.hpp"

namespace hopfit {
namespace {

void copy_matrix(const PaddedMatrix& from, PaddedMatrix& to) {
  std::copy_n(from[0], from.size() * from.stride(), to[0]);
}

}  // namespace

// A row's probability is its weight with baselines in the gaps, times each gap's own Z, over Z.
void PieceLikelihood::amend(Point& point) {
  if (gaps != nullptr) {
    const double log_z = gaps->expect(point.x, expected_);
    point.value += log_z;
    point.noise += 1e-14 * std::abs(log_z);
    for (std::size_t j = 0; j < point.x.size(); ++j) {
      const double unseen = counts().margins[j] - observed[j];
      point.value -= point.x[j] * unseen;
      point.gradient[j] += expected_[j] - unseen;
    }
  }
  for (const std::size_t j : held) point.gradient[j] = 0;
  if (stays_in_null_space) project(point.gradient);
}

void PieceLikelihood::evaluate(Point& point) {
  RegionLikelihood::evaluate(point);
  amend(point);
}

void PieceLikelihood::amend_information(Point& point, PaddedMatrix& information) {
  constexpr double kImmovable = 1e100;
  amend(point);
  if (gaps != nullptr) gaps->add_covariance(point.x, -1, information);
  for (const std::size_t j : held) information[j][j] = kImmovable;
  undamped_.reset(information.size());
  copy_matrix(information, undamped_);
}

void PieceLikelihood::precondition(std::span<double> vector) {
  RegionLikelihood::precondition(vector);
  if (stays_in_null_space) project(vector);
  for (const std::size_t j : held) vector[j] = 0;
}

double PieceLikelihood::information_cost() const {
  return avoids_information || stays_in_null_space ? HUGE_VAL : RegionLikelihood::information_cost();
}

// A dependent parameter's pivot is the damping times the squared length of its null vector.
std::vector<std::size_t> PieceLikelihood::dependent_parameters() {
  const double floor = 1e4 * rounding_curvature(counts().total());
  std::vector<std::size_t> dependent;
  for (std::size_t j = 0; j < undamped_.size(); ++j) {
    if (information().pivot(j) < floor) dependent.push_back(j);
  }
  return dependent;
}

// The damping must now be far above what is left of the curvature along a direction of recession.
void PieceLikelihood::keep_null_space(std::vector<bool>& undetermined) {
  projector_damping_ = 1e3 * rounding_curvature(counts().total());
  PaddedMatrix& matrix = projector_.reset(undamped_.size());
  copy_matrix(undamped_, matrix);
  for (std::size_t j = 0; j < matrix.size(); ++j) matrix[j][j] += projector_damping_;
  projector_.factor(0);  // it was definite with less damping
  mark_null_space(projector_, projector_damping_, undetermined);
}

bool PieceLikelihood::refactor_under(GaussianPrior& prior) {
  PaddedMatrix& matrix = information().reset(undamped_.size());
  copy_matrix(undamped_, matrix);
  prior.add_curvature(matrix);
  return information().factor(0);
}

void PieceLikelihood::project(std::span<double> vector) {
  project_onto_null_space(projector_, projector_damping_, vector);
}

}  // namespace hopfit
