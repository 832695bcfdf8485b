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

bool has_gaps(const RegionTables& table) { return table.gaps.pattern_count > 0; }

// Drawn values add no observations: each term needs enough of its own for its variables' parameters.
bool is_thin(const RegionPlan& plan, const RegionTables& table) {
  for (TermId t = plan.first_term(); t < table.observed_margins.size(); ++t) {
    const double seen = table.observed_weight(t);
    for (const VariableId v : plan.terms()[t]) {
      const auto parameters = static_cast<double>(plan.terms().parameters_with(v));
      if (plan.model.interior[v] && seen < kThinObservations * parameters) return true;
    }
  }
  return table.counts.total() < kThinObservations * plan.size.parameters;
}

PriorUse imposed_on(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options,
                    bool keeps_prior = false) {
  const PriorUse imposed = imposed_prior(
      options.ridge, options.method == Method::kAuto && plan.has_buffer() && is_thin(plan, table));
  return keeps_prior && imposed == PriorUse::kNone ? PriorUse::kPrecaution : imposed;
}

}  // namespace

class RegionFitter::TableLikelihood final : public Likelihood {
 public:
  TableLikelihood(RegionFitter& fitter, const RegionTables& table, std::span<const float> start,
                  bool is_first_order = false)
      : Likelihood(has_gaps(table) ? static_cast<Objective&>(fitter.summed_) : fitter.likelihood_),
        fitter_(fitter),
        table_(table),
        start_(start),
        is_first_order_(is_first_order) {}

  double information_cost() const override {
    return is_first_order_ ? HUGE_VAL : Wrapper::information_cost();
  }
  const TermSet& terms() const override { return plan_.terms(); }
  double total() const override { return counts().total(); }
  bool counts_rows_once() const override { return &counts() == &table_.support(); }

  bool mark_empty_margins(std::vector<bool>& undetermined) override {
    for (TermId t = plan_.first_term(); t < terms().size(); ++t) {
      if (!terms().is_generator(t)) continue;
      plan_.margin(t, table_.support().margins, fitter_.margin_);
      std::ranges::copy(table_.observed_margin(t), fitter_.margin_.begin());
      has_empty_ |= mark_empty_cells(terms(), t, plan_.cells[t], fitter_.margin_, undetermined);
    }
    return has_empty_;
  }

  void choose(View view) override {
    view_ = view;
    likelihood_.choose(counts());
    if (has_gaps(table_))
      fitter_.drawn_.choose(view == View::kSupport ? table_.gaps.support() : table_.gaps.counts);
  }

  // The completed rows' fit is cheaper, concave, and near the estimates from which they were drawn.
  bool start(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser, Point& point) override {
    if (!start_.empty() && view_ == View::kPlain) {
      point.x.assign(start_.begin(), start_.end());
      climbed.evaluate(point);
      return true;
    }
    if (!has_gaps(table_)) return start_by_ipf(climbed, &maximiser, point);
    constexpr int kSteps = 6;
    Penalised completed(likelihood_, prior);
    start_by_ipf(completed, nullptr, point);
    FirstOrder first_order(completed);
    maximiser.begin(first_order, 0);
    for (int step = 0; step < kSteps && maximiser.step(first_order, point) == Maximiser::Progress::kClimbing;)
      ++step;
    climbed.evaluate(point);
    return true;
  }

 private:
  bool start_by_ipf(Objective& climbed, Maximiser* maximiser, Point& point) {
    ProportionalFitter& ipf = fitter_.ipf_;
    if (view_ != View::kPlain)
      return ipf.first_cycle(likelihood_, climbed, has_empty_ ? rounding_curvature(total()) : kStartSmoothing,
                             point);
    const bool cheap = information_cost() <= kCheapInformation;
    if (cheap || !likelihood_.is_wide_regression())
      return ipf.first_cycle(likelihood_, climbed, kStartSmoothing, point, cheap ? maximiser : nullptr);
    ipf.fit_independence(likelihood_, kStartSmoothing, point);  // a cycle would take several halvings
    climbed.evaluate(point);
    return false;
  }

  const TableCounts& counts() const { return view_ == View::kSupport ? table_.support() : table_.counts; }

  RegionFitter& fitter_;
  RegionLikelihood& likelihood_ = fitter_.likelihood_;
  const RegionPlan& plan_ = likelihood_.plan();
  const RegionTables& table_;
  std::span<const float> start_;
  bool is_first_order_;
  View view_ = View::kPlain;
  bool has_empty_ = false;
};

void RegionFitter::refit_by_ipf(const StopRule& stop) {
  Maximiser& maximiser = solution_.maximiser;
  maximiser.steps = ipf_.fit(likelihood_, solution_.point, stop);
  solution_.converged =
      maximiser.steps > 0 && (!solution_.has_information || maximiser.factor(likelihood_, solution_.point));
  solution_.measure_variances(likelihood_.plan().own_parameter_count());
}

// With gaps, the completed rows' sandwich is scaled by the observed over the completed inverse information.
void RegionFitter::use_sandwich(const RegionTables& table) {
  if (!has_gaps(table)) return sandwich_variances(likelihood_, table, prior_, solution_);
  Solution completed = solution_;
  Penalised penalised(likelihood_, solution_.prior == PriorUse::kNone ? nullptr : &prior_);
  if (!completed.maximiser.factor(penalised, completed.point)) return;
  std::vector<double>& variances = solution_.variances;
  completed.measure_variances(variances.size());
  std::ranges::transform(variances, completed.variances, variances.begin(), std::divides());
  sandwich_variances(likelihood_, table, prior_, completed);
  std::ranges::transform(variances, completed.variances, variances.begin(), std::multiplies());
}

void RegionFitter::assign(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options,
                          std::span<const std::uint32_t> degrees) {
  likelihood_.assign(plan, table);
  if (has_gaps(table)) drawn_.assign(plan, table.gaps);
  prior_.assign(plan.terms(), plan.uniform, plan.first_term(), options.ridge, degrees, options.main_ridge);
}

RegionOutcome RegionFitter::fit(const RegionPlan& plan, const RegionTables& table,
                                const RegionOptions& options, std::span<const std::uint32_t> degrees,
                                bool keeps_prior, std::span<const float> start) {
  assign(plan, table, options, degrees);
  TableLikelihood likelihood(*this, table, start);
  solve(likelihood,
        {.prior = prior_,
         .imposed = imposed_on(plan, table, options, keeps_prior),
         .wants_statuses = options.wants_statuses,
         .examines_in_full =
             !plan.has_buffer() || Budget(options.budget, table.observations).allows_examining(plan.size),
         .is_hopeless = table.observations < kHopelessObservations * plan.size.parameters,
         .variances = plan.own_parameter_count(),
         .stop = StopRule::of(options)},
        solution_);
  if (solution_.prior == PriorUse::kNone && options.solver == Solver::kIpf && !has_gaps(table))
    refit_by_ipf(StopRule::of(options));
  return conclude(plan, table);
}

RegionOutcome RegionFitter::refit(const RegionPlan& plan, const RegionTables& table,
                                  const RegionOptions& options, std::span<const std::uint32_t> degrees,
                                  std::span<const float> start) {
  constexpr StopRule kFarBelowTheNoise{.tolerance = 0.01};  // of EM's draws: it stops at steps of 1e-5
  assign(plan, table, options, degrees);
  TableLikelihood likelihood(*this, table, start, true);
  solve(likelihood,
        {.prior = prior_,
         .imposed = imposed_on(plan, table, options, true),
         .wants_statuses = false,
         .stop = kFarBelowTheNoise},
        solution_);
  solution_.has_information = true;  // the region is not too large for it
  return conclude(plan, table);
}

bool RegionFitter::has_costly_variances() const {
  constexpr std::size_t kManyParameters = 300;
  constexpr double kEvaluationsOfARefit = 20;
  return solution_.prior != PriorUse::kNone && !solution_.variances.empty() &&
         solution_.point.x.size() > kManyParameters && likelihood_.information_cost() > kEvaluationsOfARefit;
}

bool RegionFitter::is_plain(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options) {
  return options.solver != Solver::kIpf && options.max_iterations == 0 &&
         imposed_on(plan, table, options) == PriorUse::kNone &&
         std::ranges::all_of(table.observed_margins.items(), [](double count) { return count > 0; });
}

RegionOutcome RegionFitter::adopt(const RegionPlan& plan, const RegionTables& table, const RegionStack& stack,
                                  std::size_t lane) {
  stack.read(lane, solution_);
  if (!table.row_patterns.empty()) {  // for the sandwich
    likelihood_.assign(plan, table);
    likelihood_.choose(table.counts);
    stack.factor_information(lane, solution_.maximiser.information);
  }
  return conclude(plan, table);
}

// Corrects the solution's variances for the design and for drawn values.
RegionOutcome RegionFitter::conclude(const RegionPlan& plan, const RegionTables& table) {
  const std::vector<double> ordinary = table.design.empty() ? std::vector<double>() : solution_.variances;
  if (!table.row_patterns.empty() && !solution_.variances.empty()) use_sandwich(table);
  const std::uint8_t growth = ordinary.empty() ? 0 : encode_growth(solution_.variances, ordinary);
  drawn_terms_.assign(plan, table);
  drawn_terms_.widen(solution_.prior == PriorUse::kNone ? nullptr : &prior_, solution_.root,
                     solution_.variances);

  RegionOutcome outcome{.interior = static_cast<std::uint32_t>(plan.size.interior),
                        .observations = table.observations,
                        .iterations = static_cast<std::uint32_t>(solution_.maximiser.steps),
                        .prior = solution_.prior,
                        .growth = growth};
  outcome.buffer = static_cast<std::uint32_t>(plan.roles.size()) - outcome.interior;
  for (std::size_t j = plan.first_parameter(); j < plan.terms().parameter_count(); ++j)
    outcome.status = std::max(outcome.status, status(j));
  return outcome;
}

}  // namespace hopfit
