#include "estimate/whole/piece_fit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "estimate/existence.hpp"
#include "estimate/sandwich.hpp"

namespace hopfit {
namespace {

// Moving within the null space changes nothing that the data determine.
void place_undetermined_parameters(PieceSolver& solver, GaussianPrior& prior) {
  PieceLikelihood& likelihood = solver.likelihood;
  Point& point = solver.point;
  std::vector<double> drift = point.x;
  likelihood.project(drift);
  std::ranges::transform(point.x, drift, point.x.begin(), std::minus());
  likelihood.choose(solver.counts(), &prior, 0, 0);
  likelihood.stays_in_null_space = true;
  likelihood.evaluate(point);
  solver.maximiser.maximise(likelihood, point, 0);  // the last digits of these parameters do not matter
  likelihood.stays_in_null_space = false;
  solver.converged = std::isfinite(point.value);
  const std::vector<double> under_prior = likelihood.refactor_under(prior)
                                              ? solver.inverse_information()
                                              : std::vector<double>(solver.size(), NAN);
  for (std::size_t j = 0; j < solver.size(); ++j) {
    if (solver.undetermined[j]) solver.variances[j] = under_prior[j];
  }
}

double unpenalised_value(PieceSolver& solver) {
  solver.likelihood.choose(solver.counts(), nullptr, 0, 0);
  solver.likelihood.evaluate(solver.point);
  return solver.point.value;
}

void allow_for_survey_weights(PieceSolver& solver) {
  const bool had_variances =
      std::ranges::none_of(solver.variances, [](double variance) { return std::isnan(variance); });
  solver.variances.assign(solver.size(), NAN);
  if (had_variances && !solver.gaps)
    sandwich_variances(solver.likelihood, solver.table, solver.point.x, solver.variances);
}

void report_piece(PieceSolver& solver, PieceFit& fit) {
  fit.parameters = solver.point.x;
  fit.variances = solver.variances;
  fit.fitted_features = solver.likelihood.expected_features(solver.table.counts, fit.parameters);
  fit.em_values = solver.em_values;
  const Status determined = solver.has_information() ? Status::kOk : Status::kTooLarge;
  for (const bool undetermined : solver.undetermined) {
    fit.statuses.push_back(!solver.converged ? Status::kUnconverged
                           : undetermined    ? Status::kBoundary
                                             : determined);
  }
  if (fit.outcome.prior == PriorUse::kBoundary && !fit.prior_on_all) {
    for (const std::size_t j : fit.supremum.unresolved) fit.statuses[j] = Status::kUnconverged;
  }
  for (const std::size_t j : solver.likelihood.held) {
    fit.parameters[j] = 0;
    fit.variances[j] = NAN;
    fit.statuses[j] = Status::kAliased;
  }
  fit.outcome.interior = static_cast<std::uint32_t>(solver.problem.columns.size());
  fit.outcome.observations = solver.table.observations;
  fit.outcome.iterations = solver.maximiser.steps;
  fit.outcome.status = std::ranges::max(fit.statuses);
}

}  // namespace

PieceFit fit_piece(const PieceProblem& problem) {
  const EstimatorOptions& options = problem.options;
  PieceSolver solver(problem);
  PieceFit fit;
  fit.supremum = find_supremum(solver);
  GaussianPrior prior;
  prior.assign(problem.plan.terms(), problem.plan.uniform, 0, options.ridge, problem.degrees,
               options.main_ridge);
  if (options.ridge > 0 || problem.weak_prior == WeakPrior::kAlways) {
    fit.outcome.prior = options.ridge > 0 ? PriorUse::kRidge : PriorUse::kThin;
    solver.climb(&prior, kMaxInformations, 0);
  } else if (!fit.supremum.is_attained) {
    fit.outcome.prior = PriorUse::kBoundary;
    fit.prior_on_all = problem.weak_prior == WeakPrior::kIfNoMaximum || std::isnan(fit.supremum.rank) ||
                       fit.supremum.recession.empty();
    if (fit.prior_on_all) {
      solver.climb(&prior, kMaxInformations, 0);
    } else {
      place_undetermined_parameters(solver, prior);
    }
  } else if (options.solver == Solver::kIpf && problem.zeros.empty() && !solver.gaps) {
    solver.maximiser.steps = solver.ipf.fit(solver.likelihood, solver.point);
    solver.converged &= solver.maximiser.steps > 0;
  }
  if (!problem.weighting.squares.empty()) allow_for_survey_weights(solver);
  if (options.ridge > 0) fit.supremum.log_likelihood = unpenalised_value(solver);
  report_piece(solver, fit);
  return fit;
}

}  // namespace hopfit
