#include "scores/scored_equations.hpp"

#include <algorithm>
#include <cmath>

#include "scores/coefficient_solve.hpp"

namespace hopfit {
namespace {

// Of X'X / rows, by power iteration.
double top_eigenvalue_of(const Eigen::MatrixXd& x) {
  constexpr int kIterations = 30;
  Eigen::VectorXd direction = Eigen::VectorXd::LinSpaced(x.cols(), 1, 2);
  for (int i = 0; i < kIterations; ++i) {
    const Eigen::VectorXd image = x * direction.normalized();
    direction.noalias() = x.transpose() * image;
  }
  return direction.norm() / static_cast<double>(x.rows());
}

class ScoreRestriction final : public Restriction {
 public:
  ScoreRestriction(const WholeProblem& problem, const ScoreBasis& basis,
                   std::span<const RegionOutcome> regions)
      : basis_(basis), total_(problem.weighting.total()), prior_(basis, basis.all(), problem.options) {
    for (TermId t = 0; t < basis.terms.size(); ++t) {
      const auto is_free = [&](VariableId v) { return regions[v].prior == PriorUse::kNone; };
      if (!std::ranges::all_of(basis.terms[t], is_free)) continue;
      for (std::size_t j = basis.offset(t); j < basis.offset(t + 1); ++j)
        prior_.prior.release(static_cast<TermId>(j));
    }
  }

  std::vector<double> pull(std::span<const double> parameters) override {
    std::vector<double> gradient = basis_.coefficients_of(parameters);
    std::ranges::transform(gradient, prior_.units, gradient.begin(), std::divides());
    prior_.prior.apply(gradient);
    std::ranges::transform(gradient, prior_.units, gradient.begin(), std::divides());
    return basis_.as_parameter_gradient(std::move(gradient));
  }

  // As for a model's own parameters, but in the features of its coefficients.
  double choose_step_length(const Columns& columns) override {
    const UnpackedRows rows(columns, Weighting(columns.rows(), {}));
    const auto count = static_cast<double>(rows.size());
    Eigen::MatrixXd features(rows.size(), basis_.size());
    basis_.evaluate(rows, 0, rows.size(), features.data());
    variances_.resize(basis_.size());
    double trace = 0;
    for (Eigen::Index j = 0; j < features.cols(); ++j) {
      features.col(j).array() -= features.col(j).mean();
      const double variance = features.col(j).squaredNorm() / count;
      variances_[j] = variance + 4 / count + prior_.prior.strength(static_cast<TermId>(j)) / 2 / total_;
      features.col(j) /= std::sqrt(variances_[j]);
      trace += variance / variances_[j];
    }
    return 1 / std::max(top_eigenvalue_of(features) - trace / count, 4.0);
  }

  std::vector<double> step(std::span<const double> gradient, double length) const override {
    std::vector<double> change = basis_.to_parameters.transposed_times(gradient);
    for (std::size_t j = 0; j < change.size(); ++j)
      change[j] *= length / (variances_[j] + std::abs(change[j]));
    return basis_.to_parameters.times(change);
  }

 private:
  const ScoreBasis& basis_;
  double total_;
  CoefficientPrior prior_;
  std::vector<double> variances_;
};

}  // namespace

std::unique_ptr<Restriction> restriction_to(const WholeProblem& problem, const ScoreBasis& basis,
                                            std::span<const RegionOutcome> regions) {
  return std::make_unique<ScoreRestriction>(problem, basis, regions);
}

}  // namespace hopfit
