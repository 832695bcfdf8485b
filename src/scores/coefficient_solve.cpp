#include "scores/coefficient_solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

std::vector<double> from_units(std::vector<double> x, std::span<const double> units) {
  std::ranges::transform(x, units, x.begin(), std::multiplies());
  return x;
}

// Of the coefficients over their units, in which the solver's limits on steps and curvature make sense.
class CoefficientLikelihood final : public Likelihood {
 public:
  CoefficientLikelihood(Objective& inner, const MainEffects& mains, const CoefficientPrior& prior,
                        double total)
      : Likelihood(inner), mains_(mains), terms_(prior.terms), units_(prior.units), total_(total) {}

  void measure(Point& point, PaddedMatrix* information) override {
    raw_.x = from_units(point.x, units_);
    Likelihood::measure(raw_, information);
    point.value = raw_.value + std::inner_product(raw_.x.begin(), raw_.x.end(), mains_.lent.begin(), 0.0);
    point.noise = raw_.noise;
    point.gradient.resize(units_.size());
    for (std::size_t i = 0; i < units_.size(); ++i) {
      point.gradient[i] = (raw_.gradient[i] + mains_.lent[i]) * units_[i];
      for (std::size_t j = i; information != nullptr && j < units_.size(); ++j)
        (*information)[i][j] *= units_[i] * units_[j];
    }
  }
  void precondition(std::span<double> vector, GaussianPrior* prior) override {
    std::ranges::transform(vector, units_, vector.begin(), std::divides());
    Likelihood::precondition(vector, prior);
    std::ranges::transform(vector, units_, vector.begin(), std::divides());
  }
  const TermSet& terms() const override { return terms_; }
  double total() const override { return total_; }
  // An empty cell proves nothing here: the curvature at the supremum decides.
  bool mark_empty_margins(std::vector<bool>& /*undetermined*/) override { return false; }

  bool start(Objective& climbed, GaussianPrior* /*prior*/, Maximiser& maximiser, Point& point) override {
    constexpr int kFirstSteps = 30;
    point.x = mains_.start;
    std::ranges::transform(point.x, units_, point.x.begin(), std::divides());
    climbed.evaluate(point);
    if (is_concave()) return true;
    FirstOrder first_order(climbed);  // far from the top, a Newton step could go down
    maximiser.begin(first_order, 0);
    for (int step = 0;
         step < kFirstSteps && maximiser.step(first_order, point) == Maximiser::Progress::kClimbing;)
      ++step;
    climbed.evaluate(point);
    return true;
  }

 private:
  const MainEffects& mains_;
  const TermSet& terms_;
  std::span<const double> units_;
  double total_;
  Point raw_;
};

Eigen::MatrixXd inverse_of(Cholesky& factored) {
  const auto size = static_cast<Eigen::Index>(factored.size());
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(size, size);
  for (Eigen::Index j = 0; j < size; ++j) factored.solve({inverse.col(j).data(), factored.size()});
  return inverse;
}

Eigen::VectorXd curvature_of(GaussianPrior& prior, std::vector<double> at) {
  Eigen::VectorXd diagonal(at.size());
  PaddedMatrix curvature;
  curvature.reset(at.size());
  prior.apply(at);
  prior.add_curvature(curvature);
  for (Eigen::Index j = 0; j < diagonal.size(); ++j) diagonal[j] = curvature[j][j];
  return diagonal;
}

}  // namespace

TermSet separate_terms(std::size_t count) {
  return TermSet::generated_by(std::vector<std::uint32_t>(count, 2), {});
}

// A separate term's sum-to-zero table is +-beta / 2, and a binary pair's four cells are +-beta.
CoefficientPrior::CoefficientPrior(const ScoreBasis& basis, std::span<const std::size_t> coefficients,
                                   const EstimatorOptions& options)
    : terms(separate_terms(coefficients.size())), uniform_(uniform_frequencies(terms)) {
  constexpr double kPairOverSingle = 8;
  constexpr double kFaint = 0.02;
  constexpr double kOnCovariates = 1e-6;  // hundreds of faint priors would add up to a firm one on the slopes
  constexpr double kUsualDistance = 8;
  constexpr double kOnSelectedScores = 6;  // a standard deviation of 0.2, as of items' partial correlations
  prior.assign(terms, uniform_, 0, options.ridge, std::vector<std::uint32_t>(terms.size()));
  for (TermId j = 0; j < terms.size(); ++j) {
    const Feature& feature = basis.feature(coefficients[j]);
    std::size_t degree = SIZE_MAX;
    double typical = 1;
    for (const Contrast* contrast : feature) {
      degree = std::min(degree, basis.graph.degree(contrast->variable));
      typical *= contrast->typical;
    }
    const double distance = basis.distance(coefficients[j]);
    const double unit = units.emplace_back(std::max(1.0, distance / kUsualDistance));
    const double faint = distance > 0 ? kOnCovariates : kFaint;
    const double on_main = options.main_ridge > 0 ? options.main_ridge * unit * unit : faint;
    const bool is_firm =
        basis.is_selected && std::ranges::count(feature, 0, &Contrast::level) == std::ssize(feature);
    const double by_default = std::max(default_strength(degree), is_firm ? kOnSelectedScores : 0);
    const double on_edge = options.ridge > 0 ? options.ridge : by_default;
    prior.set_strength(j, feature.empty() ? on_main : kPairOverSingle * on_edge * typical * typical);
  }
}

void MainEffects::add(std::size_t first, std::span<const double> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total == 0) return;
  const auto unseen = static_cast<double>(std::ranges::count(counts, 0.0));
  const auto filled = [&](std::size_t level) { return counts[level] > 0 ? counts[level] : kUnseenCount; };
  for (std::size_t level = 1; level < counts.size(); ++level) {
    start[first + level - 1] = std::log(filled(level) / filled(0));
    lent[first + level - 1] = kUnseenCount * (counts[level] > 0 ? -unseen * counts[level] / total : 1);
    is_unseen[first + level - 1] = counts[level] == 0 || counts[0] == 0;
  }
}

CoefficientFit solve_coefficients(Objective& objective, const MainEffects& mains, CoefficientPrior& prior,
                                  const CoefficientPolicy& policy) {
  CoefficientLikelihood likelihood(objective, mains, prior, policy.total);
  Solution solution;
  solve(likelihood,
        {.prior = prior.prior,
         .imposed = imposed_prior(policy.options.ridge, policy.is_thin),
         .wants_supremum = policy.wants_supremum,
         .variances = mains.start.size(),
         .stop = StopRule::of(policy.options)},
        solution);
  CoefficientFit fit;
  fit.values = from_units(solution.point.x, prior.units);
  const Eigen::Map<const Eigen::VectorXd> units(prior.units.data(), std::ssize(prior.units));
  for (std::size_t j = 0; j < fit.values.size(); ++j)
    fit.statuses.push_back(
        std::max(solution.status(j), mains.is_unseen[j] ? Status::kBoundary : Status::kOk));
  if (solution.converged && solution.has_information)
    fit.inverse_information =
        units.asDiagonal() * inverse_of(solution.maximiser.information) * units.asDiagonal();
  fit.prior = solution.prior;
  fit.prior_curvature = Eigen::VectorXd::Zero(std::ssize(fit.values));
  if (fit.prior != PriorUse::kNone && solution.has_information)
    fit.prior_curvature = curvature_of(prior.prior, solution.point.x).cwiseQuotient(units.cwiseAbs2());
  fit.steps = solution.maximiser.steps;
  fit.has_maximum = solution.verdict == Verdict::kFinite;
  if (!std::isnan(solution.supremum.value)) fit.supremum = from_units(solution.supremum.x, prior.units);
  return fit;
}

void copy_upper(const Eigen::MatrixXd& from, PaddedMatrix& to) {
  for (Eigen::Index i = 0; i < from.rows(); ++i) {
    for (Eigen::Index j = i; j < from.cols(); ++j) to[i][j] = from(i, j);
  }
}

}  // namespace hopfit
