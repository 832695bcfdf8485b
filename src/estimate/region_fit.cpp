#include "estimate/region_fit.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/existence.hpp"
#include "estimate/sandwich.hpp"

namespace hopfit {
namespace {

constexpr double kStartSmoothing = 0.5;
// The default puts a region with a buffer under the prior below this many observations a parameter.
constexpr double kThinObservations = 10;

}  // namespace

Status RegionFitter::status(std::size_t parameter) const {
  if (!converged_) return Status::kUnconverged;
  if (undetermined_[parameter]) return Status::kBoundary;
  if (variances_.empty()) return Status::kTooLarge;
  return unchecked_ ? Status::kUnchecked : Status::kOk;
}

void RegionFitter::measure_variances() {
  const RegionPlan& plan = likelihood_.plan();
  variances_.assign(converged_ && plan.size.forms_information() ? plan.own_parameter_count() : 0, 0);
  if (variances_.empty()) return;
  likelihood_.information().inverse_root(variances_.size(), root_);
  gram_diagonal(root_, variances_);
}

bool RegionFitter::mark_empty_margins(const MarginalTable& table) {
  const RegionPlan& plan = likelihood_.plan();
  bool any = false;
  for (TermId t = plan.first_term(); t < plan.terms().size(); ++t) {
    if (!plan.terms().is_generator(t)) continue;
    plan.margin(t, table.support().margins, margin_);
    any |= mark_empty_cells(plan.terms(), t, plan.cells[t], margin_, undetermined_);
  }
  return any;
}

void RegionFitter::maximise(int max_informations) {
  const bool cheap = likelihood_.information_cost() <= kCheapInformation;
  bool far_from_a_tree = false;
  if (likelihood_.is_wide_regression() && !cheap) {  // a cycle would overshoot, and take several halvings
    ipf_.fit_independence(likelihood_, kStartSmoothing, point_);
    likelihood_.evaluate(point_);
  } else {
    far_from_a_tree = ipf_.first_cycle(likelihood_, kStartSmoothing, point_, cheap);
  }
  converged_ = maximiser_.maximise(likelihood_, point_, max_informations, far_from_a_tree);
  measure_variances();
}

bool RegionFitter::climb(const MarginalTable& table, int max_informations, double pivot_floor) {
  likelihood_.choose(table.counts, nullptr, 0, pivot_floor);
  maximise(max_informations);
  return converged_ &&
         std::ranges::all_of(variances_, [&](double variance) { return variance * pivot_floor < 1; });
}

// Returns whether the likelihood has a maximum, and then leaves it in point_. Otherwise marks what is
// undetermined; where an empty margin already shows that, a region too costly to examine is left unchecked.
bool RegionFitter::find_maximum(const MarginalTable& table, const Budget& budget) {
  const RegionPlan& plan = likelihood_.plan();
  const bool empty_margin = mark_empty_margins(table);
  if (!plan.size.forms_information()) {
    const bool hopeless = empty_margin || table.observations < 3 * plan.size.parameters;
    return !hopeless && climb(table, 0, 0) && looks_finite(plan.terms(), plan.first_term(), point_.x);
  }
  if (!empty_margin &&
      climb(table, kInformationsBeforeDoubt, 1000 * rounding_curvature(table.counts.total())))
    return true;
  unchecked_ = empty_margin && plan.has_buffer() && !budget.allows_examining(plan.size);
  if (unchecked_) return false;

  likelihood_.choose(table.support(), nullptr, 0, 0);
  ipf_.first_cycle(likelihood_, empty_margin ? rounding_curvature(table.support().total()) : kStartSmoothing,
                   point_);
  find_undetermined(likelihood_, maximiser_, point_, undetermined_);
  if (std::find(undetermined_.begin(), undetermined_.end(), true) != undetermined_.end()) return false;
  climb(table, kMaxInformations, 0);
  return true;
}

void RegionFitter::refit_by_ipf() {
  maximiser_.steps = ipf_.fit(likelihood_, point_);
  converged_ = maximiser_.steps > 0 &&
               (!likelihood_.plan().size.forms_information() || likelihood_.factor_information(point_));
  measure_variances();
}

RegionOutcome RegionFitter::fit(const RegionPlan& plan, const MarginalTable& table,
                                const RegionOptions& options, std::span<const std::uint32_t> degrees) {
  likelihood_.assign(plan, table);
  maximiser_.steps = 0;
  undetermined_.assign(plan.terms().parameter_count(), false);
  unchecked_ = false;

  RegionOutcome outcome;
  if (options.ridge > 0) {
    outcome.prior = PriorUse::kRidge;
  } else if (options.method == Method::kAuto && plan.has_buffer() &&
             table.counts.total() < kThinObservations * plan.size.parameters) {
    outcome.prior = PriorUse::kThin;
  }
  if (outcome.prior == PriorUse::kNone || options.wants_statuses) {
    const bool exists = find_maximum(table, Budget(options.budget, table.observations));
    if (!exists && outcome.prior == PriorUse::kNone) outcome.prior = PriorUse::kBoundary;
  }

  if (outcome.prior != PriorUse::kNone) {
    prior_.assign(plan.terms(), plan.uniform, plan.first_term(), options.ridge, degrees, options.main_ridge);
    likelihood_.choose(table.counts, &prior_, 0, 0);
    maximise(kMaxInformations);
  } else if (options.solver == Solver::kIpf) {
    refit_by_ipf();
  }
  if (!table.row_patterns.empty() && !variances_.empty())
    sandwich_variances(likelihood_, table, point_.x, variances_);

  outcome.interior = static_cast<std::uint32_t>(plan.size.interior);
  outcome.buffer = static_cast<std::uint32_t>(plan.roles.size()) - outcome.interior;
  outcome.observations = table.observations;
  outcome.iterations = maximiser_.steps;
  for (std::size_t j = plan.first_parameter(); j < point_.x.size(); ++j)
    outcome.status = std::max(outcome.status, status(j));
  return outcome;
}

}  // namespace hopfit
