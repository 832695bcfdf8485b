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

// What is left of the fields' penalty once a site's tables have taken over the part that is cheaper for them.
double net_field_strength(const PairwiseDesign& design) {
  constexpr double kSquaredShares = 0.3;  // their sum at a typical site
  const PairwisePenalty& penalty = design.penalty;
  if (penalty.pair_strength <= 0) return penalty.field_strength;
  const double give = kSquaredShares * static_cast<double>(design.sites()) / penalty.pair_strength;
  return penalty.field_strength / (1 + penalty.field_strength * give);
}

}  // namespace

SiteBasis::SiteBasis(const PairwiseDesign& design, std::size_t which)
    : site(which),
      levels(design.levels(which)),
      components(levels - (design.sums_to_zero ? 1 : 0)),
      has_missing(design.has_missing[which]) {
  constexpr double kLeastPseudocount = 0.1;  // about what a weak ridge leaves of a level that is never seen
  constexpr double kLeastCurvature = 1e-3;
  constexpr double kUnexplained = 0.5;  // of a site's variance, by the others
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
  const auto with_pseudocount = [&](double strength) -> Eigen::VectorXd {
    return shares.array() + std::max(kLeastPseudocount, strength) / design.total_weight;
  };
  const Eigen::VectorXd smoothed = with_pseudocount(design.penalty.field_strength);
  const Eigen::VectorXd fitted = with_pseudocount(net_field_strength(design));
  const Eigen::VectorXd logs = smoothed.array().log() - smoothed.array().log().mean();
  loadings = as_list(basis);
  means = as_list(basis.transpose().lazyProduct(shares));
  variances = spread(indicator_covariance(shares, 1));
  response_variances = spread(indicator_covariance(fitted, fitted.sum()));
  start = as_list(basis.transpose().lazyProduct(logs));
  for (const double variance : response_variances) {
    const double of_loss = kUnexplained * design.total_weight * variance;
    field_curvatures.push_back(of_loss + std::max(design.penalty.field_strength, kLeastCurvature));
    centrings.push_back(1 - design.penalty.field_strength / field_curvatures.back());
  }
}

void SiteBasis::add_centred_share(std::span<const double> shift, std::span<double> field) const {
  for (std::size_t k = 0; k < components; ++k) {
    double along = 0;
    for (std::size_t a = 0; a < levels; ++a) along += loading(a, k) * shift[a];
    for (std::size_t a = 0; a < levels; ++a) field[a] += loading(a, k) * centrings[k] * along;
  }
}

}  // namespace hopfit
