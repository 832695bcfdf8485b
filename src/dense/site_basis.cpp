#include "dense/site_basis.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace hopfit {
namespace {

Eigen::MatrixXd indicator_covariance(const Eigen::VectorXd& shares, double observed) {
  return Eigen::MatrixXd(shares.asDiagonal()) - shares * shares.transpose() / observed;
}

std::vector<double> as_list(const Eigen::MatrixXd& values) {
  return {values.data(), values.data() + values.size()};
}

}  // namespace

SiteBasis::SiteBasis(const PairwiseDesign& design, std::size_t which)
    : site(which),
      levels(design.levels(which)),
      components(levels - (design.sums_to_zero ? 1 : 0)),
      has_missing(design.has_missing[which]) {
  constexpr double kLeastPseudocount = 0.1;  // about what a weak ridge leaves of a level that is never seen
  const auto size = static_cast<Eigen::Index>(levels);
  const Eigen::VectorXd shares = Eigen::Map<const Eigen::VectorXd>(design.frequencies[site].data(), size);
  commonest = std::ranges::max_element(design.frequencies[site]) - design.frequencies[site].begin();
  is_mostly_missing = has_missing && 1 - shares.sum() > shares.maxCoeff();

  // Subtracting a constant makes the constant direction the first eigenvector, which is then left out.
  Eigen::MatrixXd covariance = indicator_covariance(shares, 1);
  if (design.sums_to_zero)
    covariance = indicator_covariance(shares, std::max(shares.sum(), 1e-300)).array() - 1;
  const Eigen::MatrixXd basis = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(covariance)
                                    .eigenvectors()
                                    .rightCols(static_cast<Eigen::Index>(components));
  const auto spread = [&](const Eigen::MatrixXd& matrix) {
    return as_list(matrix.lazyProduct(basis).cwiseProduct(basis).colwise().sum().cwiseMax(0));
  };
  const Eigen::VectorXd smoothed =
      shares.array() + std::max(kLeastPseudocount, design.penalty.field_strength) / design.total_weight;
  const Eigen::VectorXd logs = smoothed.array().log() - smoothed.array().log().mean();
  loadings = as_list(basis);
  means = as_list(basis.transpose().lazyProduct(shares));
  variances = spread(indicator_covariance(shares, 1));
  response_variances = spread(indicator_covariance(smoothed, smoothed.sum()));
  start = as_list(basis.transpose().lazyProduct(logs));
}

}  // namespace hopfit
