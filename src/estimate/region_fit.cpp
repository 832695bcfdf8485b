#include "estimate/region_fit.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sandwich.hpp"

namespace hopfit {
namespace {

// The default puts a region with a buffer under the prior below this many observations a parameter.
constexpr double kThinObservations = 10;
// Below this many, a region that is too large to examine gets the prior as a precaution.
constexpr double kHopelessObservations = 3;

}  // namespace

class RegionFitter::TableLikelihood final : public Likelihood {
 public:
  TableLikelihood(RegionFitter& fitter, const MarginalTable& table)
      : Likelihood(fitter.likelihood_), fitter_(fitter), table_(table) {}

  const TermSet& terms() const override { return plan_.terms(); }
  double total() const override { return counts().total(); }
  bool counts_rows_once() const override { return &counts() == &table_.support(); }

  bool mark_empty_margins(std::vector<bool>& undetermined) override {
    for (TermId t = plan_.first_term(); t < terms().size(); ++t) {
      if (!terms().is_generator(t)) continue;
      plan_.margin(t, table_.support().margins, fitter_.margin_);
      has_empty_ |= mark_empty_cells(terms(), t, plan_.cells[t], fitter_.margin_, undetermined);
    }
    return has_empty_;
  }

  void choose(View view) override {
    view_ = view;
    likelihood_.choose(counts());
  }

  bool start(Objective& climbed, GaussianPrior* /*prior*/, Maximiser& maximiser, Point& point) override {
    ProportionalFitter& ipf = fitter_.ipf_;
    if (view_ != View::kPlain)
      return ipf.first_cycle(likelihood_, climbed, has_empty_ ? rounding_curvature(total()) : kStartSmoothing,
                             point);
    const bool cheap = information_cost() <= kCheapInformation;
    if (cheap || !likelihood_.is_wide_regression())
      return ipf.first_cycle(likelihood_, climbed, kStartSmoothing, point, cheap ? &maximiser : nullptr);
    ipf.fit_independence(likelihood_, kStartSmoothing, point);  // a cycle would take several halvings
    climbed.evaluate(point);
    return false;
  }

 private:
  const TableCounts& counts() const { return view_ == View::kSupport ? table_.support() : table_.counts; }

  RegionFitter& fitter_;
  RegionLikelihood& likelihood_ = fitter_.likelihood_;
  const RegionPlan& plan_ = likelihood_.plan();
  const MarginalTable& table_;
  View view_ = View::kPlain;
  bool has_empty_ = false;
};

void RegionFitter::refit_by_ipf() {
  Maximiser& maximiser = solution_.maximiser;
  maximiser.steps = ipf_.fit(likelihood_, solution_.point);
  solution_.converged =
      maximiser.steps > 0 && (!solution_.has_information || maximiser.factor(likelihood_, solution_.point));
  solution_.measure_variances(likelihood_.plan().own_parameter_count());
}

RegionOutcome RegionFitter::fit(const RegionPlan& plan, const MarginalTable& table,
                                const RegionOptions& options, std::span<const std::uint32_t> degrees) {
  likelihood_.assign(plan, table);
  prior_.assign(plan.terms(), plan.uniform, plan.first_term(), options.ridge, degrees, options.main_ridge);
  const bool is_thin = options.method == Method::kAuto && plan.has_buffer() &&
                       table.counts.total() < kThinObservations * plan.size.parameters;
  TableLikelihood likelihood(*this, table);
  solve(likelihood,
        {.prior = prior_,
         .imposed = imposed_prior(options.ridge, is_thin),
         .wants_statuses = options.wants_statuses,
         .examines_in_full =
             !plan.has_buffer() || Budget(options.budget, table.observations).allows_examining(plan.size),
         .is_hopeless = table.observations < kHopelessObservations * plan.size.parameters,
         .variances = plan.own_parameter_count()},
        solution_);
  if (solution_.prior == PriorUse::kNone && options.solver == Solver::kIpf) refit_by_ipf();
  if (!table.row_patterns.empty() && !solution_.variances.empty())
    sandwich_variances(likelihood_, table, prior_, solution_);

  RegionOutcome outcome{.interior = static_cast<std::uint32_t>(plan.size.interior),
                        .observations = table.observations,
                        .iterations = static_cast<std::uint32_t>(solution_.maximiser.steps),
                        .prior = solution_.prior};
  outcome.buffer = static_cast<std::uint32_t>(plan.roles.size()) - outcome.interior;
  for (std::size_t j = plan.first_parameter(); j < plan.terms().parameter_count(); ++j)
    outcome.status = std::max(outcome.status, status(j));
  return outcome;
}

}  // namespace hopfit
