#include "fit/scored_model.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/equations/refine.hpp"
#include "estimate/whole/exact_fit.hpp"
#include "estimate/whole/submodel.hpp"
#include "fit/block_leverage.hpp"
#include "fit/coefficient_table.hpp"
#include "fit/dependence_notes.hpp"
#include "fit/fit_notes.hpp"
#include "fit/fit_statistics.hpp"
#include "fit/mending.hpp"
#include "fit/whole_model.hpp"
#include "scores/scored_equations.hpp"
#include "scores/scored_fit.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// By the cost model: what the default spends on an exact fit at once, and to mend a fit that fails its test.
constexpr double kCheapExactSeconds = 0.5, kRemedialExactSeconds = 5;

void check_scored_options(const FitContext& context, bool has_zeros) {
  const EstimatorOptions& options = context.options;
  const auto refuse_if = [](bool is_wrong, std::string_view what, std::string_view remedy) {
    if (is_wrong) reject("{} cannot go with ordinal or numeric variables; {}", what, remedy);
  };
  refuse_if(options.method == Method::kBp, "--method bp", "use any other method");
  refuse_if(has_zeros, "--structural-zeros", "leave out the one or the other");
  refuse_if(options.solver != Solver::kAuto, "--solver ipf", "leave it out");
  refuse_if(options.merge != Merge::kWeighted, "--merge", "leave it out");
  refuse_if(options.method == Method::kExact && context.columns.most_missing > 0 && !context.uses_em,
            "--method exact with --missing available", "use --missing em");
  check_method(context, false);
}

class ScoredRun {
 public:
  ScoredRun(const FitContext& asked, bool is_selected)
      : context_(asked),
        whole_(whole_problem(asked, {})),
        basis_(asked.data.variables, asked.terms, asked.columns.frequencies) {
    basis_.is_selected = is_selected;
  }

  void fit(bool is_always_tested) {
    const EstimatorOptions& options = whole_.options;
    if (options.method == Method::kExact && !can_fit_exactly(HUGE_VAL)) {
      reject(
          "--method exact is out of reach: the junction tree is too large, or there are over {} "
          "coefficients. Use the default method",
          kMaxInformationSize);
    }
    if (options.method == Method::kExact || can_fit_exactly(kCheapExactSeconds)) return fit_exactly();
    fit_ = options.method == Method::kJointPseudo ? fit_scores_jointly(whole_, basis_)
           : context_.uses_em                     ? fit_scores_by_em(whole_, basis_, regions())
                                                  : fit_scores_by_vertex(whole_, basis_, regions());
    const auto is_whole = [](const RegionOutcome& region) { return region.buffer == 0; };
    if (options.refine && std::ranges::all_of(fit_.all.regions, is_whole)) return;
    if (options.method == Method::kAuto || options.refine || is_always_tested) test_and_mend();
  }

  FittedModel report(const Problem& problem) {
    Estimates estimates = fit_.part(basis_, ScoredFit::Part::kParameters);
    FittedModel fitted;
    FitSummary& summary = fitted.summary;
    summary.method = fitted.record.method =
        context_.options.method == Method::kAuto ? "pseudo" : context_.method_name();
    summary.observations = context_.weighting.observations;
    summary.notes = problem.notes;
    note_scores(context_.data.variables, summary.notes);
    note_outcomes(context_, estimates, summary.notes);
    if (context_.fits_whole_model()) note_whole_fit(estimates, summary.notes);
    if (mending_ && is_unrefined_) {
      report_unrefined(mending_->before, fitted.record, summary.notes);
    } else if (mending_) {
      report_mending(context_, *mending_, estimates, fitted.record, summary.notes);
    } else if (context_.options.refine) {
      note_unrefined(context_, 0, summary.notes);
    }
    fill_record(problem, context_, estimates, fitted.record);
    fitted.record.details.add("coefficients", basis_.size());
    Estimates raw = fit_.part(basis_, ScoredFit::Part::kRaw);
    const bool is_serial = problem.data.weights.order == RowOrder::kSerial;
    const double widening =
        is_serial ? allow_for_leverage(problem.data.variables, basis_, context_.weighting, estimates, raw)
                  : 1;
    report_dependence(problem.data, estimates.regions, fitted.record, summary, widening);
    if (fit_.supremum) report_statistics(whole_, *fit_.supremum, {}, fitted.record, summary);
    if (mending_ && mending_->has_failed()) std::ranges::fill(raw.statuses, Status::kUnconverged);
    fitted.regions = std::move(estimates.regions);
    fitted.model = {problem.data.variables, problem.terms, std::move(estimates.parameters),
                    std::move(estimates.std_errors), std::move(estimates.statuses)};
    for (VariableId v = 0; v < fitted.model.variables.size(); ++v) {
      const auto shares = context_.columns.frequencies[v];
      std::vector<double>& kept = fitted.model.shares.emplace_back();
      if (is_scored(fitted.model.variables[v])) kept.assign(shares.begin(), shares.end());
    }
    fitted.coefficients = coefficient_frame(fitted.model.variables, basis_, raw);
    summarise_estimates(fitted.model, summary);
    summarise_coefficients(fitted.model, fitted.coefficients, summary);
    return fitted;
  }

 private:
  // The cost of a region is that of its full tables, so the default fits single variables, from their scores.
  std::vector<Region> regions() const {
    if (context_.options.method != Method::kHops) return {};
    const RegionRules rules = context_.region_rules();
    RegionChooser chooser(rules);
    std::vector<Region> chosen;
    for (const VariableId v : varying_variables(context_.terms)) chosen.push_back(chooser.choose(v));
    return chosen;
  }

  bool can_fit_exactly(double seconds) const {
    const EstimatorOptions& options = whole_.options;
    const bool drops_values = options.missing == Missing::kAvailable && context_.columns.most_missing > 0;
    if (options.method != Method::kExact && (options.method != Method::kAuto || drops_values)) return false;
    return scored_exact_operations(whole_, basis_) < seconds * kExactOperationsPerSecond;
  }

  void fit_exactly() {
    fit_ = fit_scores_exactly(whole_, basis_);
    context_.options.method = Method::kExact;
    context_.uses_em = context_.columns.most_missing > 0;
  }

  NameList far_covariates() const {
    constexpr double kFarSpreads = 25;
    NameList names;
    for (VariableId v = 0; v < context_.graph.size(); ++v) {
      if (basis_.reach(v) > kFarSpreads && context_.graph.degree(v) > 0)
        names.add(context_.data.variables[v].name);
    }
    return names;
  }

  void test_and_mend() {
    constexpr double kTestWork = 2.5e7;  // weights read by a block of chains: about a second
    const EstimatorOptions& options = whole_.options;
    const std::vector<double> start = fit_.part(basis_, ScoredFit::Part::kParameters).parameters;
    const std::unique_ptr<Restriction> restriction = restriction_to(whole_, basis_, fit_.all.regions);
    Equations equations(context_.terms, context_.data, context_.weighting, context_.columns, options, {});
    equations.restriction = restriction.get();
    Mending& mending =
        mending_.emplace(Mending{check_equations(equations, start, {}, kTestWork, options.seed)});
    if (mending.before.holds() && !options.refine) return;
    const std::size_t varying = varying_variables(context_.terms).size();
    if (!options.refine && can_fit_exactly(kRemedialExactSeconds)) {
      mending.exact_variables = varying;
      return fit_exactly();
    }
    // Refinement's noisy steps, times a far value, would throw the model about.
    is_unrefined_ = far_covariates().count() > 0;
    if (is_unrefined_) return;
    Refined refined = refine(equations, start, options.seed);
    fit_.move_to(basis_, basis_.coefficients_of(refined.parameters));
    mending.refined_variables = varying;
    mending.collapsed = refined.check.has_collapsed;
    mending.after = std::move(refined.check);
  }

  void report_unrefined(const EquationCheck& check, RunRecord& record,
                        std::vector<std::string>& notes) const {
    record.equations = check.holds() ? "hold" : "near";
    record.drift = check.drift;
    notes.push_back(fmt::format(
        "The estimates were not refined, because of values far from the rest in {}: check those, or take "
        "logarithms. The model {}.",
        far_covariates().text(),
        check.holds()
            ? "passes the test of the likelihood equations"
            : "fails the test of the likelihood equations, so do not rely on its samples or marginals"));
  }

  void note_whole_fit(const Estimates& estimates, std::vector<std::string>& notes) const {
    if (context_.options.method == Method::kJointPseudo)
      notes.emplace_back("--method joint-pseudo is for comparison, and gives no standard errors here.");
    const PriorUse prior = std::ranges::max(estimates.regions, {}, &RegionOutcome::prior).prior;
    if (prior == PriorUse::kThin) {
      notes.emplace_back(
          "Safeguard: a prior was used, with few observations a parameter at some "
          "variables. --method exact leaves it out, and gives the deviance.");
    } else if (prior == PriorUse::kPrecaution || prior == PriorUse::kBoundary) {
      notes.emplace_back("No finite maximum was found, so a weak prior was used, on every term.");
    }
  }

  FitContext context_;  // as --method exact, once the fit is that
  const WholeProblem whole_;
  ScoreBasis basis_;
  ScoredFit fit_;
  std::optional<Mending> mending_;
  bool is_unrefined_ = false;
};

}  // namespace

FittedModel estimate_scored_model(const Problem& problem, const FitContext& context, bool is_always_tested,
                                  bool is_selected) {
  check_scored_options(context, !problem.impossible.empty());
  ScoredRun run(context, is_selected);
  run.fit(is_always_tested);
  return run.report(problem);
}

}  // namespace hopfit
