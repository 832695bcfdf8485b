#include "estimate/whole/joint_pseudo.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "estimate/existence.hpp"
#include "estimate/feature_moments.hpp"
#include "estimate/missing.hpp"
#include "estimate/whole/conditional_sum.hpp"

namespace hopfit {
namespace {

class JointPseudoLikelihood final : public Objective {
 public:
  explicit JointPseudoLikelihood(const WholeProblem& problem)
      : problem_(problem), terms_(problem.terms), sum_(terms_) {
    for (const VariableId v : varying_variables(terms_)) {
      const Submodel region(terms_, with_neighbours(problem.graph, {&v, 1}), {&v, 1});
      sum_.add(region, {}, problem.columns_of(region.members), problem.weighting);
    }
    find_scales();
  }

  void evaluate(Point& point) override {
    const double log_z = sum_.expect(point.x, point.gradient);
    std::vector<double> pull(point.x.size());
    const double penalty = prior == nullptr ? 0 : prior->apply(pull = point.x);
    long double fit = 0;
    double magnitude = std::abs(log_z) + penalty;
    for (std::size_t j = 0; j < point.x.size(); ++j) {
      fit += point.x[j] * sum_.observed()[j];
      magnitude += std::abs(point.x[j] * sum_.observed()[j]);
      point.gradient[j] = sum_.observed()[j] - point.gradient[j] - pull[j];
    }
    point.value = std::isfinite(log_z) ? static_cast<double>(fit - log_z - penalty) : -HUGE_VAL;
    point.noise = 1e-14 * magnitude;
  }

  // Centred features are nearly uncorrelated.
  void precondition(std::span<double> vector) override {
    centre_gradient(terms_, problem_.summary.frequencies, vector);
    std::ranges::transform(vector, scales_, vector.begin(), std::multiplies());
    uncentre(terms_, problem_.summary.frequencies, vector);
  }

  double information_cost() const override {
    const auto size = static_cast<double>(terms_.parameter_count());
    return has_information() ? 5 + size * size / (20 * std::min(problem_.weighting.observations, 1e3))
                             : HUGE_VAL;
  }

  bool factor_information(Point& point) override {
    evaluate(point);
    PaddedMatrix& matrix = information.reset(point.x.size());
    sum_.add_covariance(point.x, 1, matrix);
    if (prior != nullptr) prior->add_curvature(matrix);
    for (std::size_t j = 0; j < matrix.size(); ++j) matrix[j][j] += damping;
    return std::isfinite(point.value) && information.factor(pivot_floor);
  }

  void solve(std::span<double> vector) override { information.solve(vector); }
  bool has_information() const { return terms_.parameter_count() <= kMaxInformationSize; }

  GaussianPrior* prior = nullptr;
  double damping = 0, pivot_floor = 0;
  Cholesky information;

 private:
  // Each term appears in the conditional of each of its variables.
  void find_scales() {
    const double total = problem_.weighting.observations;
    std::vector<double> appearances;
    for (TermId t = 0; t < terms_.size(); ++t)
      appearances.resize(terms_.offset(t + 1), total * static_cast<double>(terms_[t].size()));
    std::vector<double> means(appearances.size());
    std::ranges::transform(sum_.observed(), appearances, means.begin(), std::divides());
    scales_ = centred_variances(terms_, problem_.summary.frequencies, means);
    for (std::size_t j = 0; j < scales_.size(); ++j)
      scales_[j] = 1 / (appearances[j] * scales_[j] + 0.25 + problem_.options.ridge / 4);
  }

  const WholeProblem& problem_;
  const TermSet& terms_;
  ConditionalSum sum_;
  std::vector<double> scales_;
};

class JointPseudoFitter {
 public:
  explicit JointPseudoFitter(const WholeProblem& problem)
      : problem_(problem), likelihood_(problem), estimates_(problem.blank_estimates()) {}

  Estimates fit() {
    const bool exists = find_maximum();
    const PriorUse use = problem_.options.ridge > 0 ? PriorUse::kRidge
                         : exists                   ? PriorUse::kNone
                                                    : PriorUse::kBoundary;
    const Frequencies uniform = uniform_frequencies(problem_.terms);
    GaussianPrior prior = problem_.prior(uniform);
    if (use != PriorUse::kNone) {
      likelihood_.prior = &prior;
      if (!climb(kMaxInformations, 0)) worsen(Status::kUnconverged);
    }
    if (!likelihood_.has_information()) worsen(Status::kTooLarge);
    estimates_.parameters = point_.x;
    problem_.record_outcome(use, maximiser_.steps, estimates_);
    return std::move(estimates_);
  }

 private:
  void worsen(Status worst) {
    for (Status& status : estimates_.statuses) status = std::max(status, worst);
  }

  bool climb(int informations, double pivot_floor) {
    likelihood_.damping = 0;
    likelihood_.pivot_floor = pivot_floor;
    start();
    return maximiser_.maximise(likelihood_, point_, informations);
  }

  void start() {
    point_.x = independence_parameters(problem_.terms, problem_.summary.frequencies);
    likelihood_.evaluate(point_);
  }

  bool has_boundary() const { return std::ranges::max(estimates_.statuses) == Status::kBoundary; }

  bool find_maximum() {
    const double rounding = rounding_curvature(problem_.weighting.observations);
    if (!likelihood_.has_information()) {
      return problem_.options.ridge == 0 && !has_boundary() && climb(0, 0) &&
             looks_finite(problem_.terms, 0, point_.x);
    }
    if (!has_boundary() && climb(kInformationsBeforeDoubt, 1000 * rounding)) return true;
    mark_undetermined(rounding);
    return !has_boundary() && climb(kMaxInformations, 0);
  }

  void mark_undetermined(double rounding) {
    likelihood_.pivot_floor = 0;
    likelihood_.damping = rounding;
    start();
    const bool reached = maximiser_.approach_supremum(likelihood_, point_, 10 * rounding, HUGE_VAL);
    likelihood_.damping = 1000 * rounding;
    if (!reached || !likelihood_.factor_information(point_)) return worsen(Status::kBoundary);
    std::vector<bool> undetermined(point_.x.size());
    mark_null_space(likelihood_.information, likelihood_.damping, undetermined);
    for (std::size_t j = 0; j < undetermined.size(); ++j) {
      if (undetermined[j]) estimates_.statuses[j] = Status::kBoundary;
    }
  }

  const WholeProblem& problem_;
  JointPseudoLikelihood likelihood_;
  Maximiser maximiser_;
  Point point_;
  Estimates estimates_;
};

}  // namespace

Estimates fit_joint_pseudo(const WholeProblem& problem) { return JointPseudoFitter(problem).fit(); }

}  // namespace hopfit
