#include "estimate/whole/joint_pseudo.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "estimate/existence.hpp"
#include "estimate/missing.hpp"
#include "estimate/whole/conditional_sum.hpp"
#include "estimate/whole/term_table.hpp"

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

  // The terms' centred features are nearly uncorrelated with each other's, so each term is treated as a
  // saturated table. There the inverse information is M diag(1 / counts) M', where M is Moebius inversion.
  void precondition(std::span<double> vector) override {
    centre_gradient(terms_, problem_.summary.frequencies, vector);
    std::vector<double> table;
    for (TermId t = 0; t < terms_.size(); ++t) {
      const auto own = vector.subspan(terms_.offset(t), terms_.parameter_count(t));
      table.assign(inverse_counts_[t].size(), 0);
      for (std::size_t j = 0; j < own.size(); ++j) table[own_cells_[t][j]] = own[j];
      step_from_baselines(terms_, t, table, [](double& baseline, double other) { baseline -= other; });
      std::ranges::transform(table, inverse_counts_[t], table.begin(), std::multiplies());
      to_baseline_coding(terms_, t, table);
      for (std::size_t j = 0; j < own.size(); ++j) own[j] = table[own_cells_[t][j]];
    }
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
    std::vector<double> counts(sum_.observed().begin(), sum_.observed().end());
    for (TermId t = 0; t < terms_.size(); ++t) {
      for (std::size_t j = terms_.offset(t); j < terms_.offset(t + 1); ++j)
        counts[j] /= static_cast<double>(terms_[t].size());
    }
    counts.push_back(problem_.weighting.observations);
    for (TermId t = 0; t < terms_.size(); ++t) {
      const TermTable table(terms_, t);
      for (const double count : table.margin(counts))
        inverse_counts_.add(
            1 / (static_cast<double>(terms_[t].size()) * std::max(count, 0.0) + 1 + problem_.options.ridge));
      for (std::uint32_t cell = 0; cell < table.parameters().size(); ++cell) {
        if (table.parameters()[cell] - terms_.offset(t) < terms_.parameter_count(t)) own_cells_.add(cell);
      }
      inverse_counts_.end_list();
      own_cells_.end_list();
    }
  }

  const WholeProblem& problem_;
  const TermSet& terms_;
  ConditionalSum sum_;
  Ragged<double> inverse_counts_;    // by term, then cell
  Ragged<std::uint32_t> own_cells_;  // by term, then parameter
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
