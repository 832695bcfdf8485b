#include "estimate/whole/supremum.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "estimate/existence.hpp"

namespace hopfit {
namespace {

// As in R, a parameter is aliased if the earlier ones can stand in for it in every possible cell.
void hold_aliased_parameters(PieceSolver& solver) {
  constexpr double kSpread = 1e4;  // observations; any number gives the same dependencies
  PieceLikelihood& likelihood = solver.likelihood;
  const ConditionalSum* const gaps = std::exchange(likelihood.gaps, nullptr);
  TableCounts even = solver.table.counts;
  even.patterns[0] = even.margins.back() = kSpread;
  likelihood.choose(even, nullptr, rounding_curvature(kSpread), 0);
  solver.point.x.assign(solver.size(), 0);
  if (likelihood.factor_information(solver.point)) likelihood.held = likelihood.dependent_parameters();
  likelihood.gaps = gaps;
}

// The generators' empty cells that the structural zeros do not explain.
std::vector<ImpossibleCells> find_empty_cells(PieceSolver& solver) {
  const RegionPlan& plan = solver.problem.plan;
  const TermSet& terms = plan.terms();
  std::vector<double> even;
  if (!solver.problem.zeros.empty())
    even = solver.likelihood.expected_features(solver.table.counts, std::vector<double>(solver.size()));
  std::vector<ImpossibleCells> found;
  std::vector<double> margin;
  std::vector<double> possible;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (!terms.is_generator(t)) continue;
    plan.margin(t, solver.table.support().margins, margin);
    if (!even.empty()) plan.margin(t, even, possible);
    for (std::size_t cell = 0; cell < possible.size(); ++cell) {
      if (possible[cell] < 1e-12 * even.back()) margin[cell] = 1;
    }
    if (std::ranges::min(margin) > 0) continue;
    found.push_back(empty_cells(terms[t], margin));
    if (!solver.has_information()) mark_empty_cells(terms, t, plan.cells[t], margin, solver.undetermined);
  }
  return found;
}

// With gaps the likelihood is not concave: quasi-Newton steps can run into a corner that is no maximum, where
// Newton's cannot start. So this begins again with steps as cautious as EM's, and relaxes the damping.
bool approach_cautiously(PieceSolver& solver, const TableCounts& counts) {
  constexpr double kRelaxation = 4;
  const double rounding = rounding_curvature(counts.total());
  solver.point.x.assign(solver.size(), 0);
  for (double damping = counts.total();; damping = std::max(damping / kRelaxation, rounding)) {
    solver.likelihood.choose(counts, nullptr, damping, 0);
    solver.likelihood.evaluate(solver.point);
    const bool reached =
        solver.maximiser.approach_supremum(solver.likelihood, solver.point, damping / 10, HUGE_VAL);
    if (damping == rounding) return reached;
  }
}

// Takes the quasi-Newton steps that are cheaper than an information matrix, and then damped Newton steps.
bool reach_supremum(PieceSolver& solver, const TableCounts& counts) {
  constexpr double kCostlyInformation = 20;
  constexpr int kSharedInformations = 2;  // each serves many quasi-Newton steps
  const double rounding = rounding_curvature(counts.total());
  Point& point = solver.point;
  solver.likelihood.choose(counts, nullptr, rounding, 0);
  solver.start();
  const bool is_costly = !solver.gaps && solver.likelihood.information_cost() > kCostlyInformation;
  const bool converged =
      solver.maximiser.maximise(solver.likelihood, point, is_costly ? kSharedInformations : 0);
  if (!solver.has_information()) return converged;
  if (!solver.maximiser.approach_supremum(solver.likelihood, point, rounding / 10, HUGE_VAL) &&
      !(solver.gaps && approach_cautiously(solver, counts)))
    return false;
  solver.likelihood.solve(point.gradient);  // the last Newton step squares the fitted counts' error
  std::ranges::transform(point.x, point.gradient, point.x.begin(), std::plus());
  return true;
}

// Which cells have a positive fit depends only on which are empty, so each row first counts once.
bool measure_null_space(PieceSolver& solver, Supremum& supremum) {
  const TableCounts& support = solver.gaps ? solver.counts() : solver.table.support();
  if (!reach_supremum(solver, support)) {
    solver.undetermined.assign(solver.size(), true);
    return false;
  }
  const std::size_t nullity = solver.likelihood.dependent_parameters().size();
  if (nullity == 0) return true;
  supremum.rank -= static_cast<double>(nullity);
  solver.likelihood.keep_null_space(solver.undetermined);
  solver.likelihood.project(supremum.recession = solver.point.x);
  supremum.recession_level =
      std::inner_product(supremum.recession.begin(), supremum.recession.end(), support.margins.begin(), 0.0) /
      support.total();
  if (&support != &solver.counts() && !reach_supremum(solver, solver.counts())) return false;
  solver.variances = solver.inverse_information();
  // Where the damping is a fair part of a parameter's curvature, the climb has stopped short.
  const double largest = 0.01 / rounding_curvature(solver.counts().total());
  for (std::size_t j = 0; j < solver.size(); ++j) {
    if (!solver.undetermined[j] && solver.variances[j] > largest) supremum.unresolved.push_back(j);
  }
  return true;
}

// Ruling out the empty cells of the margins spares the many Newton steps that would creep towards them.
void go_to_the_boundary(PieceSolver& solver, Supremum& supremum) {
  const PieceProblem& problem = solver.problem;
  std::optional<RegionPlan> face;
  if (!supremum.empty.empty()) {
    std::vector<ImpossibleCells> ruled_out = supremum.empty;
    ruled_out.insert(ruled_out.end(), problem.zeros.begin(), problem.zeros.end());
    solver.likelihood.assign(face.emplace(problem.shape, ruled_out), solver.table);
  }
  const bool reached = solver.has_information() ? measure_null_space(solver, supremum)
                                                : reach_supremum(solver, solver.counts());
  if (!solver.has_information() || !reached) supremum.rank = NAN;
  supremum.is_attained = supremum.empty.empty() && supremum.rank == supremum.free_parameters;
  supremum.log_likelihood = reached ? solver.point.value : NAN;
  supremum.parameters = solver.point.x;
  solver.likelihood.assign(problem.plan, solver.table);
}

bool finds_maximum_quickly(PieceSolver& solver) {
  return solver.climb(nullptr, kInformationsBeforeDoubt,
                      1000 * rounding_curvature(solver.counts().total())) &&
         (solver.has_information() || looks_finite(solver.problem.plan.terms(), 0, solver.point.x));
}

}  // namespace

ImpossibleCells empty_cells(std::span<const VariableId> variables, std::span<const double> margin) {
  ImpossibleCells empty{{variables.begin(), variables.end()}, {}};
  for (std::size_t cell = 0; cell < margin.size(); ++cell) {
    if (margin[cell] <= 0) empty.cells.push_back(cell);
  }
  return empty;
}

Supremum find_supremum(PieceSolver& solver) {
  const bool has_zeros = !solver.problem.zeros.empty();
  if (has_zeros && solver.has_information()) hold_aliased_parameters(solver);
  Supremum supremum;
  supremum.rank = supremum.free_parameters =
      has_zeros && !solver.has_information()
          ? NAN
          : static_cast<double>(solver.size() - solver.likelihood.held.size());
  if (!solver.gaps) supremum.empty = find_empty_cells(solver);
  if (!supremum.empty.empty() || !finds_maximum_quickly(solver)) {
    go_to_the_boundary(solver, supremum);
    if (!supremum.is_attained) return supremum;
    solver.climb(nullptr, kMaxInformations, 0);
  }
  solver.likelihood.evaluate(solver.point);
  supremum.log_likelihood = solver.converged ? solver.point.value : NAN;
  supremum.parameters = solver.point.x;
  return supremum;
}

}  // namespace hopfit
