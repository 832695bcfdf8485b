#include "scores/swept_quadratic.hpp"

#include <cmath>

namespace hopfit {
namespace {

// A small system, by Gaussian elimination. Its matrix is definite, so it needs no pivoting.
Eigen::VectorXd solve_definite(Eigen::MatrixXd matrix, Eigen::VectorXd vector) {
  for (Eigen::Index k = 0; k < vector.size(); ++k) {
    for (Eigen::Index i = 0; i < vector.size(); ++i) {
      if (i == k) continue;
      const double share = matrix(i, k) / matrix(k, k);
      matrix.row(i) -= share * matrix.row(k);
      vector[i] -= share * vector[k];
    }
  }
  return vector.cwiseQuotient(matrix.diagonal());
}

}  // namespace

SweptQuadratic::SweptQuadratic(const PaddedMatrix& information, const Point& point,
                               const Eigen::VectorXd& ridge)
    : matrix_(Eigen::MatrixXd::Zero(ridge.size() + 1, ridge.size() + 1)), is_free_(point.x.size()) {
  for (Eigen::Index i = 0; i < size(); ++i) {
    for (Eigen::Index j = i; j < size(); ++j) matrix_(i, j) = matrix_(j, i) = information[i][j];
  }
  for (Eigen::Index i = 0; i < size(); ++i) {
    double at_zero = point.gradient[i];
    for (Eigen::Index j = 0; j < size(); ++j) at_zero += matrix_(j, i) * point.x[j];
    matrix_(i, size()) = matrix_(size(), i) = at_zero;
    matrix_(i, i) += ridge[i];
  }
}

void SweptQuadratic::toggle(Eigen::Index j) {
  const double pivot = matrix_(j, j);
  const Eigen::VectorXd column = matrix_.col(j);
  for (Eigen::Index k = 0; k <= size(); ++k) matrix_.col(k) -= column * (column[k] / pivot);
  matrix_.col(j) = column / std::abs(pivot);
  matrix_(j, j) = -1 / pivot;
  for (Eigen::Index k = 0; k <= size(); ++k) matrix_(j, k) = matrix_(k, j);
  is_free_[j] = !is_free_[j];
}

double SweptQuadratic::chi_square(const Indices& some) const {
  const Eigen::VectorXd border = matrix_.col(size())(some);
  return std::abs(border.dot(solve_definite(matrix_(some, some), border)));
}

std::vector<double> SweptQuadratic::solution() const {
  std::vector<double> x(size());
  for (Eigen::Index j = 0; j < size(); ++j) x[j] = is_free_[j] ? matrix_(j, size()) : 0;
  return x;
}

Eigen::VectorXd SweptQuadratic::change_without(const Indices& some) const {
  const Eigen::VectorXd pull = solve_definite(matrix_(some, some), matrix_.col(size())(some));
  Eigen::VectorXd change = Eigen::VectorXd::Zero(size());
  for (Eigen::Index j = 0; j < size(); ++j) {
    for (Eigen::Index i = 0; is_free_[j] && i < pull.size(); ++i) change[j] += matrix_(j, some[i]) * pull[i];
  }
  return change;
}

}  // namespace hopfit
