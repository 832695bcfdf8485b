#include "estimate/objective.hpp"

namespace hopfit {

void Penalised::measure(Point& point, PaddedMatrix* information) {
  Wrapper::measure(point, information);
  if (prior_ == nullptr) return;
  const double penalty = prior_->apply(pull_ = point.x);
  point.value -= penalty;
  point.noise += 1e-14 * penalty;
  for (std::size_t j = first_parameter(); j < point.x.size(); ++j) point.gradient[j] -= pull_[j];
  if (information != nullptr) prior_->add_curvature(*information);
}

void Damped::measure(Point& point, PaddedMatrix* information) {
  Wrapper::measure(point, information);
  if (information != nullptr) information->add_to_diagonal(damping_);
}

void Holding::measure(Point& point, PaddedMatrix* information) {
  constexpr double kImmovable = 1e100;
  Wrapper::measure(point, information);
  for (const std::size_t j : held_) {
    point.gradient[j] = 0;
    if (information != nullptr) (*information)[j - first_parameter()][j - first_parameter()] = kImmovable;
  }
}

void Holding::precondition(std::span<double> vector, GaussianPrior* prior) {
  Wrapper::precondition(vector, prior);
  for (const std::size_t j : held_) vector[j] = 0;
}

}  // namespace hopfit
