#include "estimate/whole/piece_solver.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/whole/exact_em.hpp"
#include "estimate/whole/gaps.hpp"

namespace hopfit {

PieceSolver::PieceSolver(const PieceProblem& piece)
    : problem(piece), undetermined(piece.plan.terms().parameter_count()) {
  const RegionPlan& plan = problem.plan;
  std::vector<Column> columns = problem.columns;
  if (problem.options.missing != Missing::kAvailable && std::ranges::any_of(columns, &Column::has_missing)) {
    add_gaps(plan.terms(), problem.zeros, columns, problem.weighting, gaps.emplace(plan.terms()));
    for (Column& column : columns) column.has_missing = false;  // a missing value then reads as the baseline
  }
  Tabulator().tabulate(plan.terms(), plan.graph, plan.model.interior, columns, problem.weighting, table);
  completed = table.counts;
  likelihood.assign(plan, table);
  likelihood.gaps = gaps ? &*gaps : nullptr;
  likelihood.observed = table.counts.margins;
}

void PieceSolver::start() {
  constexpr double kSmoothing = 0.5;
  if (gaps) {  // EM has been first
    likelihood.evaluate(point);
  } else if (problem.zeros.empty()) {
    ipf.first_cycle(likelihood, kSmoothing, point);
  } else {
    point.x.assign(size(), 0);
    likelihood.evaluate(point);
  }
}

std::vector<double> PieceSolver::inverse_information() {
  std::vector<double> diagonal(size());
  PaddedMatrix root;
  likelihood.information().inverse_root(size(), root);
  gram_diagonal(root, diagonal);
  return diagonal;
}

bool PieceSolver::climb(GaussianPrior* prior, int informations, double floor) {
  if (gaps) em_values = climb_by_em(likelihood, prior, completed, maximiser, point);
  likelihood.choose(counts(), prior, 0, floor);
  start();
  converged = maximiser.maximise(likelihood, point, informations);
  variances = converged && has_information() ? inverse_information() : std::vector<double>(size(), NAN);
  return converged && std::ranges::none_of(variances, [&](double variance) { return variance * floor >= 1; });
}

}  // namespace hopfit
