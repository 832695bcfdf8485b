#include "estimate/whole/piece_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "estimate/whole/gaps.hpp"
#include "estimate/whole/supremum.hpp"

namespace hopfit {

PieceLikelihood::PieceLikelihood(const PieceProblem& problem, RegionLikelihood& complete)
    : Likelihood(complete), problem_(problem), complete_(complete) {
  const RegionPlan& plan = problem.plan;
  std::vector<Column> columns = problem.columns;
  if (problem.options.missing != Missing::kAvailable && std::ranges::any_of(columns, &Column::has_missing)) {
    add_gaps(plan.terms(), problem.zeros, columns, problem.weighting, gaps_.emplace(plan.terms()));
    for (Column& column : columns) column.has_missing = false;  // a missing value then reads as the baseline
  }
  Tabulator().tabulate(plan.terms(), plan.graph, plan.model.interior, columns, problem.weighting, table);
  completed_ = table.counts;
  complete_.assign(plan, table);
  if (!problem.zeros.empty() && complete_.has_information()) find_aliased_parameters();
  complete_.choose(table.counts);
}

// As in R, a parameter is aliased if the earlier ones can stand in for it in every possible cell.
void PieceLikelihood::find_aliased_parameters() {
  constexpr double kSpread = 1e4;  // observations; any number gives the same dependencies
  TableCounts even = table.counts;
  even.patterns[0] = even.margins.back() = kSpread;
  complete_.choose(even);
  Damped damped(complete_, rounding_curvature(kSpread));
  Point zero{std::vector<double>(problem_.plan.terms().parameter_count()), {}};
  Maximiser maximiser;
  if (maximiser.factor(damped, zero))
    aliased = dependent_parameters(maximiser.information, rounding_curvature(kSpread));
}

// A row's probability is its weight with baselines in the gaps, times each gap's own Z, over Z.
void PieceLikelihood::measure(Point& point, PaddedMatrix* information) {
  complete_.measure(point, information);
  if (!gaps_) return;
  const double log_z = gaps_->expect(point.x, expected_);
  point.value += log_z;
  point.noise += 1e-14 * std::abs(log_z);
  for (std::size_t j = 0; j < point.x.size(); ++j) {
    const double unseen = completed_.margins[j] - table.counts.margins[j];
    point.value -= point.x[j] * unseen;
    point.gradient[j] += expected_[j] - unseen;
  }
  if (information != nullptr) gaps_->add_covariance(point.x, -1, *information);
}

bool PieceLikelihood::mark_empty_margins(std::vector<bool>& undetermined) {
  if (gaps_) return false;
  const RegionPlan& plan = problem_.plan;
  std::vector<double> even;
  if (!problem_.zeros.empty())
    even = complete_.expected_features(table.counts, std::vector<double>(undetermined.size()));
  std::vector<double> margin;
  std::vector<double> possible;
  for (TermId t = 0; t < terms().size(); ++t) {
    if (!terms().is_generator(t)) continue;
    plan.margin(t, table.support().margins, margin);
    if (!even.empty()) plan.margin(t, even, possible);
    for (std::size_t cell = 0; cell < possible.size(); ++cell) {
      if (possible[cell] < 1e-12 * even.back()) margin[cell] = 1;
    }
    if (std::ranges::min(margin) > 0) continue;
    empty.push_back(empty_cells(terms()[t], margin));
    // Held parameters change what rests on the cell, and the null space shows that.
    if (aliased.empty()) mark_empty_cells(terms(), t, plan.cells[t], margin, undetermined);
  }
  if (empty.empty()) return false;
  std::vector<ImpossibleCells> ruled_out = empty;
  ruled_out.insert(ruled_out.end(), problem_.zeros.begin(), problem_.zeros.end());
  face_.emplace(problem_.shape, ruled_out);
  return true;
}

// Ruling out the empty cells spares the many Newton steps that would creep towards them.
void PieceLikelihood::choose(View view) {
  view_ = view;
  complete_.assign(face_ && view != View::kPlain ? *face_ : problem_.plan, table);
  complete_.choose(gaps_ ? completed_ : view == View::kSupport ? table.support() : table.counts);
}

bool PieceLikelihood::start(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser, Point& point) {
  if (!gaps_ && problem_.zeros.empty()) {
    ProportionalFitter().first_cycle(complete_, climbed, kStartSmoothing, point);
    return false;
  }
  // With gaps, the search for the supremum goes on from where the plain climb ended.
  if (!gaps_ || view_ == View::kPlain) point.x.assign(terms().parameter_count(), 0);
  if (gaps_ && view_ == View::kPlain) {
    start_by_em(climbed, prior, maximiser, point);
  } else {
    climbed.evaluate(point);
  }
  return false;
}

// Rounds of EM slow down near the top, and quasi-Newton steps follow. A Newton step could still go down.
void PieceLikelihood::start_by_em(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser,
                                  Point& point) {
  constexpr int kRounds = 4;
  constexpr int kInformations = 3;  // any gain will do
  Penalised penalised(complete_, prior);
  Holding holding(penalised, aliased);
  Damped m_step(holding, rounding_curvature(total()));
  const double pivot_floor = std::exchange(maximiser.pivot_floor, 0);
  em_values.clear();
  for (int round = 0; round <= kRounds; ++round) {
    if (round > 0) {
      m_step.evaluate(point);
      maximiser.maximise(m_step, point, kInformations);
    }
    gaps_->expect(point.x, expected_);
    std::transform(expected_.begin(), expected_.end(), table.counts.margins.begin(),
                   completed_.margins.begin(), std::plus());
    complete_.choose(completed_);
    climbed.evaluate(point);
    em_values.push_back(point.value);
  }
  FirstOrder first_order(climbed);
  maximiser.maximise(first_order, point, 0);
  maximiser.pivot_floor = pivot_floor;
  climbed.evaluate(point);
  em_values.push_back(point.value);
}

}  // namespace hopfit
