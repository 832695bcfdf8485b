#include "estimate/whole/bethe_fit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "estimate/whole/exact_fit.hpp"
#include "estimate/whole/term_table.hpp"
#include "inference/belief_propagation.hpp"

namespace hopfit {
namespace {

// The margins in the junction-tree formula, p = product of margins to their powers.
class BetheMargins {
 public:
  explicit BetheMargins(const WholeProblem& problem)
      : terms_(problem.terms), powers_(counting_numbers_of(terms_)) {
    for (TermId t = 0; t < terms_.size(); ++t) {
      if (powers_[t] != 0)
        std::ranges::for_each(observed_margin(problem.columns_of(terms_[t]), problem.weighting),
                              [&](double count) { observed_.add(count); });
      observed_.end_list();
    }
  }

  // Calls visit(term, table, power, counts) for each observed margin, less that of `pull`,
  // which counts features.
  template <class Visit>
  void for_each(std::span<const double> pull, const Visit& visit) const {
    for (TermId t = 0; t < terms_.size(); ++t) {
      if (powers_[t] == 0) continue;
      const TermTable table(terms_, t);
      std::vector<double> counts = table.margin(pull);
      std::ranges::transform(observed_[t], counts, counts.begin(), std::minus());
      visit(t, table, powers_[t], counts);
    }
  }

  // Sets the parameters that match those margins, and returns their entropy, or -inf if one is not positive.
  double match(std::span<const double> pull, std::vector<double>& parameters) const {
    parameters.assign(terms_.parameter_count(), 0);
    long double entropy = 0;
    for_each(pull, [&](TermId, const TermTable& table, double power, const std::vector<double>& counts) {
      entropy -= std::ranges::min(counts) > 0 ? power * saturated_log_likelihood(counts) : HUGE_VAL;
      table.add_estimates(counts, power, parameters);
    });
    return static_cast<double>(entropy);
  }

 private:
  const TermSet& terms_;
  std::vector<double> powers_;
  Ragged<double> observed_;
};

// Under a prior with curvature P, the beliefs at x must be the observed margins less P x. Such an x is a
// maximum of the entropy of those margins less the penalty, which takes no propagation to evaluate.
class BetheDual final : public Objective {
 public:
  BetheDual(const BetheMargins& margins, GaussianPrior& prior) : margins_(margins), prior_(prior) {}

  std::vector<double> pull_at(const std::vector<double>& parameters) const {
    std::vector<double> pull = parameters;
    prior_.apply(pull);
    pull.push_back(0);  // on the total
    return pull;
  }

  void measure(Point& point, PaddedMatrix* /*information*/) override {
    const std::vector<double> pull = pull_at(point.x);
    const double entropy = margins_.match(pull, point.gradient);
    point.value = entropy - std::inner_product(point.x.begin(), point.x.end(), pull.begin(), 0.0) / 2;
    point.noise = 1e-13 * std::abs(entropy);
    std::ranges::transform(point.gradient, point.x, point.gradient.begin(), std::minus());
    prior_.apply(point.gradient);
  }

  void precondition(std::span<double> vector, GaussianPrior* /*prior*/) override { prior_.solve(vector); }

 private:
  const BetheMargins& margins_;
  GaussianPrior& prior_;
};

// Parameters whose pull mixes a little of the uniform distribution into the margins, so that none is empty.
std::vector<double> smoothing_parameters(const WholeProblem& problem, const BetheMargins& margins,
                                         const GaussianPrior& prior) {
  const TermSet& terms = problem.terms;
  const std::vector<double> no_pull(terms.parameter_count() + 1);
  std::vector<double> pull(no_pull.size());
  margins.for_each(no_pull, [&](TermId t, const TermTable& table, double, std::vector<double>& counts) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const double share = std::min(0.5, prior.strength(0) / total);
    for (double& count : counts) count = share * (count - total / static_cast<double>(terms.cell_count(t)));
    table.set_features(counts, pull);
  });
  pull.pop_back();
  prior.solve(pull);
  return pull;
}

bool is_forest(const WholeProblem& problem) {
  const Graph& graph = problem.graph;
  return graph.edge_count() + graph.components().size() == graph.size();
}

// On a forest the estimates are the exact ones, so they have the same sandwich.
void take_exact_errors(const WholeProblem& problem, Estimates& estimates) {
  Estimates exact = fit_exactly(problem, plan_exact_fit(problem)).estimates;
  estimates.std_errors = std::move(exact.std_errors);
  for (std::size_t v = 0; v < exact.regions.size(); ++v)
    estimates.regions[v].growth = exact.regions[v].growth;
}

std::vector<double> forest_errors(const BetheMargins& margins, std::span<const double> no_pull) {
  std::vector<double> errors(no_pull.size());
  margins.for_each(no_pull,
                   [&](TermId, const TermTable& table, double power, const std::vector<double>& counts) {
                     const std::vector<double> variances = table.variances(counts);
                     for (std::size_t cell = 1; cell < variances.size(); ++cell)
                       errors[table.parameters()[cell]] += power * variances[cell];
                   });
  errors.pop_back();
  for (double& error : errors) error = std::sqrt(error);
  return errors;
}

void check_by_propagation(const TermSet& terms, const BetheMargins& margins, std::span<const double> pull,
                          BetheFit& fit) {
  constexpr int kMaxIterations = 300;
  const LoopyBeliefs beliefs =
      propagate_beliefs(to_factors({{}, terms, fit.estimates.parameters, {}, {}}), 1e-8, kMaxIterations);
  fit.propagation_converged = beliefs.converged;
  std::size_t factor = 0;
  margins.for_each(pull, [&](TermId t, const TermTable&, double, const std::vector<double>& counts) {
    if (!terms.is_generator(t)) return;
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const auto belief = beliefs.of_factors[factor++];
    for (std::size_t cell = 0; cell < counts.size(); ++cell)
      fit.margin_error = std::max(fit.margin_error, std::abs(belief[cell] - counts[cell] / total));
  });
}

}  // namespace

BetheFit fit_bethe(const WholeProblem& problem) {
  const BetheMargins margins(problem);
  BetheFit fit{problem.blank_estimates()};
  Estimates& estimates = fit.estimates;
  std::vector<double> pull(problem.terms.parameter_count() + 1);
  Maximiser maximiser;
  PriorUse use = PriorUse::kNone;
  if (problem.options.ridge > 0 || std::ranges::max(estimates.statuses) == Status::kBoundary) {
    use = problem.options.ridge > 0 ? PriorUse::kRidge : PriorUse::kBoundary;
    const Frequencies uniform = uniform_frequencies(problem.terms);
    GaussianPrior prior = problem.prior(uniform);
    prior.make_gaussian();
    BetheDual dual(margins, prior);
    Point point{smoothing_parameters(problem, margins, prior), {}};
    dual.evaluate(point);
    if (!maximiser.maximise(dual, point, 0, false, StopRule::of(problem.options)))
      std::ranges::fill(estimates.statuses, Status::kUnconverged);
    pull = dual.pull_at(point.x);
  } else if (!problem.weighting.needs_sandwich() && is_forest(problem)) {
    estimates.std_errors = forest_errors(margins, pull);
  }
  margins.match(pull, estimates.parameters);
  problem.record_outcome(use, maximiser.steps, estimates);
  if (use == PriorUse::kNone && problem.weighting.needs_sandwich() && is_forest(problem))
    take_exact_errors(problem, estimates);
  check_by_propagation(problem.terms, margins, pull, fit);
  return fit;
}

}  // namespace hopfit
