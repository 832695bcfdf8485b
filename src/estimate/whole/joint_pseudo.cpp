#include "estimate/whole/joint_pseudo.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "estimate/missing.hpp"
#include "estimate/whole/dense_conditionals.hpp"
#include "estimate/whole/sharded_conditionals.hpp"
#include "estimate/whole/term_table.hpp"

namespace hopfit {
namespace {

class ConditionalsProduct final : public Objective {
 public:
  explicit ConditionalsProduct(const WholeProblem& problem) : problem_(problem), terms_(problem.terms) {}

  /// Before all else but information_cost().
  void tabulate() {
    sum_ = std::make_unique<ShardedConditionals>(problem_);
    find_scales();
  }

  void measure(Point& point, PaddedMatrix* information) override {
    const double log_z = sum_->expect(point.x, point.gradient, information);
    long double fit = 0;
    double magnitude = std::abs(log_z);
    for (std::size_t j = 0; j < point.x.size(); ++j) {
      fit += point.x[j] * sum_->observed()[j];
      magnitude += std::abs(point.x[j] * sum_->observed()[j]);
      point.gradient[j] = sum_->observed()[j] - point.gradient[j];
    }
    point.value = std::isfinite(log_z) ? static_cast<double>(fit - log_z) : -HUGE_VAL;
    point.noise = 1e-14 * magnitude;
  }

  // The terms' centred features are nearly uncorrelated with each other's, so each term is treated as a
  // saturated table. There the inverse information is M diag(1 / counts) M', where M is Moebius inversion.
  void precondition(std::span<double> vector, GaussianPrior* /*prior*/) override {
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
    return size <= kMaxInformationSize
               ? 5 + size * size / (20 * std::min(problem_.weighting.observations, 1e3))
               : HUGE_VAL;
  }

  /// Each feature's count in the conditionals that hold it.
  std::span<const double> observed() const { return sum_->observed(); }

 private:
  // Each term appears in the conditional of each of its variables.
  void find_scales() {
    std::vector<double> counts(sum_->observed().begin(), sum_->observed().end());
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
  std::unique_ptr<ShardedConditionals> sum_;
  Ragged<double> inverse_counts_;    // by term, then cell
  Ragged<std::uint32_t> own_cells_;  // by term, then parameter
};

class JointPseudoLikelihood final : public Likelihood {
 public:
  JointPseudoLikelihood(const WholeProblem& problem, ConditionalsProduct& product,
                        std::span<const Status> by_margins)
      : Likelihood(product),
        problem_(problem),
        by_margins_(by_margins),
        is_dense_(suits_dense_kernel(problem)) {
    if (is_dense_) return;
    product.tabulate();
    observed_ = product.observed();
  }

  const TermSet& terms() const override { return problem_.terms; }
  double total() const override { return problem_.weighting.observations; }

  // A cell may be seen only in rows that lack a neighbour, and those inform no conditional.
  bool mark_empty_margins(std::vector<bool>& undetermined) override {
    for (std::size_t j = 0; j < undetermined.size(); ++j)
      undetermined[j] = by_margins_[j] == Status::kBoundary || (!is_dense_ && observed_[j] == 0);
    return std::find(undetermined.begin(), undetermined.end(), true) != undetermined.end();
  }

  bool start(Objective& climbed, GaussianPrior* /*prior*/, Maximiser& /*maximiser*/, Point& point) override {
    point.x = independence_parameters(problem_.terms, problem_.summary.frequencies);
    climbed.evaluate(point);
    return false;
  }

  std::optional<Climb> climb_alone(const GaussianPrior* prior, const StopRule& stop,
                                   std::vector<double>& parameters) override {
    return is_dense_ ? std::optional(climb_dense_conditionals(problem_, prior, stop, parameters))
                     : std::nullopt;
  }

 private:
  const WholeProblem& problem_;
  std::span<const double> observed_;
  std::span<const Status> by_margins_;
  bool is_dense_;
};

}  // namespace

// Dense graphs take more steps, and an empty margin many more information matrices.
double forecast_joint_pseudo(const WholeProblem& problem, const std::function<double()>& lap) {
  lap();
  const bool has_empty_margin = std::ranges::max(problem.blank_estimates().statuses) == Status::kBoundary;
  if (suits_dense_kernel(problem)) {
    constexpr double kUsualPasses = 60;
    const double checking = lap();
    std::vector<double> parameters;
    climb_dense_conditionals(problem, nullptr, {.max_steps = 1}, parameters);
    return checking + lap() / 3 * kUsualPasses;  // it made two passes, and setting up takes about one
  }
  ConditionalsProduct product(problem);
  product.tabulate();
  double seconds = lap();
  Point point{independence_parameters(problem.terms, problem.summary.frequencies), {}};
  product.measure(point, nullptr);
  product.precondition(point.gradient, nullptr);
  const double degree =
      2 * static_cast<double>(problem.graph.edge_count()) / static_cast<double>(problem.graph.size());
  seconds += lap() * (30 + 8 * std::sqrt(degree)) * (has_empty_margin ? 2 : 1);
  if (std::isinf(product.information_cost())) return seconds;
  Cholesky information;
  PaddedMatrix& matrix = information.reset(point.x.size());
  product.measure(point, &matrix);
  for (std::size_t j = 0; j < matrix.size(); ++j) matrix[j][j] += 1;
  information.factor(0);
  return seconds + lap() * (has_empty_margin ? 25 : 2);
}

Estimates fit_joint_pseudo(const WholeProblem& problem) {
  Estimates estimates = problem.blank_estimates();
  ConditionalsProduct product(problem);
  JointPseudoLikelihood likelihood(problem, product, estimates.statuses);
  const Frequencies uniform = uniform_frequencies(problem.terms);
  GaussianPrior prior = problem.prior(uniform);
  Solution solution;
  solve(likelihood,
        {.prior = prior,
         .imposed = imposed_prior(problem.options.ridge, false),
         .stop = StopRule::of(problem.options)},
        solution);
  for (std::size_t j = 0; j < estimates.statuses.size(); ++j) estimates.statuses[j] = solution.status(j);
  estimates.parameters = std::move(solution.point.x);
  problem.record_outcome(solution.prior, solution.maximiser.steps, estimates);
  return estimates;
}

}  // namespace hopfit
