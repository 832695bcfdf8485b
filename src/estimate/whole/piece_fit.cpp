#include "estimate/whole/piece_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/sandwich.hpp"

namespace hopfit {
namespace {

Supremum supremum_of(const PieceProblem& problem, const PieceLikelihood& likelihood,
                     const Solution& solution) {
  Supremum supremum;
  supremum.is_attained = solution.nullity == 0;
  supremum.is_in_doubt = !supremum.is_attained && solution.verdict != Verdict::kBoundary;
  supremum.log_likelihood = solution.supremum.value;
  const std::size_t size = solution.point.x.size();
  supremum.free_parameters = !problem.zeros.empty() && !solution.has_information
                                 ? NAN
                                 : static_cast<double>(size - likelihood.aliased.size());
  supremum.rank = supremum.free_parameters - solution.nullity;
  supremum.parameters = solution.supremum.x.empty() ? solution.point.x : solution.supremum.x;
  supremum.empty = likelihood.empty;
  supremum.recession = solution.recession;
  const TableCounts& support = likelihood.table.support();
  supremum.recession_level =
      std::inner_product(solution.recession.begin(), solution.recession.end(), support.margins.begin(), 0.0) /
      support.total();
  return supremum;
}

void report_piece(const PieceLikelihood& likelihood, const Solution& solution, PieceFit& fit) {
  fit.parameters = solution.point.x;
  fit.variances = solution.variances;
  fit.variances.resize(fit.parameters.size(), NAN);
  fit.em_values = likelihood.em_values;
  for (std::size_t j = 0; j < fit.parameters.size(); ++j) fit.statuses.push_back(solution.status(j));
  for (const std::size_t j : likelihood.aliased) {
    fit.parameters[j] = 0;
    fit.variances[j] = NAN;
    fit.statuses[j] = Status::kAliased;
  }
  fit.prior_on_all = !solution.kept_limits &&
                     (solution.prior == PriorUse::kBoundary || solution.prior == PriorUse::kPrecaution);
  fit.outcome = {.interior = static_cast<std::uint32_t>(likelihood.terms().variable_count()),
                 .observations = likelihood.table.observations,
                 .iterations = static_cast<std::uint32_t>(solution.maximiser.steps),
                 .status = std::ranges::max(fit.statuses),
                 .prior = solution.prior};
}

}  // namespace

PieceFit fit_piece(const PieceProblem& problem) {
  const EstimatorOptions& options = problem.options;
  const TermSet& terms = problem.plan.terms();
  RegionLikelihood complete;
  PieceLikelihood likelihood(problem, complete);
  GaussianPrior prior;
  prior.assign(terms, problem.plan.uniform, 0, options.ridge, problem.degrees, options.main_ridge);
  Solution solution;
  solve(likelihood,
        {.prior = prior,
         .imposed = imposed_prior(options.ridge, problem.weak_prior == WeakPrior::kAlways),
         .wants_supremum = true,
         .keeps_limits = problem.weak_prior == WeakPrior::kWhereUndetermined,
         .variances = terms.parameter_count(),
         .held = likelihood.aliased,
         .stop = StopRule::of(options)},
        solution);
  if (solution.prior == PriorUse::kNone && options.solver == Solver::kIpf && problem.zeros.empty() &&
      likelihood.is_concave()) {
    solution.maximiser.steps = ProportionalFitter().fit(complete, solution.point, StopRule::of(options));
    solution.converged &= solution.maximiser.steps > 0;
  }
  std::uint8_t growth = 0;
  if (problem.weighting.needs_sandwich() && !problem.wants_influence) {
    const auto is_nan = [](double variance) { return std::isnan(variance); };
    if (!likelihood.is_concave() || std::ranges::any_of(solution.variances, is_nan))
      solution.variances.clear();
    const std::vector<double> ordinary = solution.variances;
    if (!solution.variances.empty()) sandwich_variances(complete, likelihood.table, prior, solution);
    if (!problem.weighting.design.empty()) growth = encode_growth(solution.variances, ordinary);
  }

  PieceFit fit;
  fit.supremum = supremum_of(problem, likelihood, solution);
  if (options.ridge > 0) {
    likelihood.evaluate(solution.point);
    fit.supremum.log_likelihood = solution.point.value;
  }
  report_piece(likelihood, solution, fit);
  fit.fitted_features = complete.expected_features(likelihood.table.counts, solution.point.x);
  fit.outcome.growth = growth;
  if (problem.wants_influence && !solution.variances.empty())
    fit.influence = ClusterInfluence(problem, !likelihood.is_concave(), fit.fitted_features, prior, solution);
  return fit;
}

}  // namespace hopfit
