#pragma once

#include <Eigen/Core>
#include <vector>

#include "estimate/objective.hpp"

namespace hopfit {

/// A log-likelihood's quadratic approximation, in which sets of coefficients are freed or held at zero by
/// the sweep operator (Goodnight 1979). All are held at first.
class SweptQuadratic {
 public:
  using Indices = std::vector<Eigen::Index>;

  /// From the upper triangle of the information at an evaluated point, and a ridge on each coefficient.
  SweptQuadratic(const PaddedMatrix& information, const Point& point, const Eigen::VectorXd& ridge);

  /// Frees a coefficient that is held, or holds one that is free.
  void toggle(Eigen::Index j);
  /// Twice what freeing these would gain, or holding them would lose. All must be free, or all held.
  double chi_square(const Indices& some) const;
  /// The maximum.
  std::vector<double> solution() const;
  /// What holding these free ones would take from it.
  Eigen::VectorXd change_without(const Indices& some) const;

 private:
  Eigen::Index size() const { return matrix_.rows() - 1; }

  Eigen::MatrixXd matrix_;  // the information, bordered by the gradient at zero
  std::vector<bool> is_free_;
};

}  // namespace hopfit
