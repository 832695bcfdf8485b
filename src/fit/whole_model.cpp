#include "fit/whole_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/whole/bethe_fit.hpp"
#include "estimate/whole/extended_model.hpp"
#include "estimate/whole/joint_pseudo.hpp"
#include "fit/fit_statistics.hpp"
#include "hopfit/error.hpp"
#include "inference/impossible.hpp"
#include "machine/memory.hpp"
#include "machine/stopwatch.hpp"

namespace hopfit {
namespace {

// A table may list its impossible cells, but only with a count of zero.
std::vector<Word> find_impossible_rows(const FitContext& context, std::span<const ImpossibleCells> zeros) {
  if (zeros.empty()) return {};
  Distribution ruled_out;
  ruled_out.impossible.assign(zeros.begin(), zeros.end());
  const Columns columns = context.data.load_all();
  std::vector<Word> rows;
  for (std::size_t block = 0; block < block_count(columns.rows()); ++block)
    std::ranges::copy(impossible_rows(ruled_out, columns, block), std::back_inserter(rows));
  for (std::size_t w = 0; w < rows.size(); ++w) {
    const Word observed = rows[w] & context.weighting.used[w];
    if (observed == 0) continue;
    throw InputError(
        fmt::format("row {} of the data is in a cell that --structural-zeros rules out; correct the one or "
                    "the other, or give the row a count of 0",
                    64 * w + std::countr_zero(observed) + 1));
  }
  return rows;
}

ExactPlan plan_within_memory(const WholeProblem& problem) {
  constexpr double kNotWorthAsking = 16e6;
  ExactPlan plan = plan_exact_fit(problem);
  if (plan.bytes < kNotWorthAsking) return plan;
  if (const double available = memory_available(); plan.bytes > available) {
    throw InputError(
        fmt::format("--method exact needs {} of memory for a junction tree of width {}, and only {} is "
                    "available; ask for more memory, or use --method two-hop",
                    format_bytes(plan.bytes), plan.width, format_bytes(available)));
  }
  return plan;
}

}  // namespace

void check_method(const FitContext& context, bool has_zeros) {
  const Method method = context.options.method;
  const bool has_missing = context.columns.most_missing > 0;
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw InputError(message);
  };
  refuse_if(has_zeros && method != Method::kExact, "--structural-zeros needs --method exact");
  refuse_if(has_zeros && has_missing && !context.uses_em,
            "--structural-zeros cannot go with --missing available; use --missing em");
  refuse_if(context.fits_whole_model() && context.options.refine,
            "--refine is for the methods that merge regions; leave it out");
  refuse_if(method == Method::kBp && has_missing,
            "--method bp needs complete rows, and some values are missing; use --method joint-pseudo, exact "
            "or two-hop");
  refuse_if(method == Method::kJointPseudo && context.uses_em,
            "--method joint-pseudo has no EM; use --missing available, or --method exact or two-hop");
}

WholeModel::WholeModel(const FitContext& context, std::span<const ImpossibleCells> zeros,
                       WeakPrior weak_prior)
    : context_(context), zeros_(zeros), weak_prior_(weak_prior) {
  check_method(context, !zeros.empty());
  impossible_rows_ = find_impossible_rows(context, zeros);
}

WholeProblem WholeModel::problem() const {
  WholeProblem whole = whole_problem(context_, zeros_);
  whole.weak_prior = weak_prior_;
  return whole;
}

WholeProblem whole_problem(const FitContext& context, std::span<const ImpossibleCells> zeros) {
  return {context.terms,   context.graph,   context.data, context.weighting,
          context.columns, context.options, zeros};
}

Estimates WholeModel::fit() {
  if (context_.options.method == Method::kExact) {
    const WholeProblem whole = problem();
    ExactFit fit = fit_exactly(whole, plan_within_memory(whole));
    supremum_ = std::move(fit.supremum);
    em_values_ = std::move(fit.em_values);
    if (weak_prior_ == WeakPrior::kAlways) {
      notes_.emplace_back(
          "Safeguard: a prior was used, with under 10 observations a parameter in some regions. --method "
          "exact "
          "leaves it out, and gives the deviance.");
    } else if (fit.prior_on_all) {
      notes_.emplace_back(
          "Where no maximum was found, the weak prior also moves the other estimates a little.");
    }
    return std::move(fit.estimates);
  }
  Estimates estimates =
      context_.options.method == Method::kBp ? fit_by_propagation() : fit_joint_pseudo(problem());
  if (std::isnan(estimates.std_errors[0]))
    notes_.push_back(fmt::format("--method {} is for comparison, and gives no standard errors here.",
                                 context_.method_name()));
  if (context_.options.ridge == 0 && estimates.used_prior()) {
    const bool is_proved =
        std::ranges::max(estimates.regions, {}, &RegionOutcome::prior).prior == PriorUse::kBoundary;
    notes_.push_back(fmt::format(
        "{}, so a weak prior was used, on every term.",
        is_proved ? "There is no finite estimate" : "A finite estimate could not be established"));
  }
  return estimates;
}

Estimates WholeModel::fit_by_propagation() {
  constexpr double kVisibleError = 1e-4;
  BetheFit fit = fit_bethe(problem());
  if (!(fit.margin_error < kVisibleError)) {
    notes_.push_back(
        fmt::format("Belief propagation does not reproduce the observed margins from these estimates: it {}, "
                    "and is off by up to {:.2g}. Do not trust them; use --method two-hop.",
                    fit.propagation_converged ? "settles elsewhere" : "does not settle", fit.margin_error));
  }
  return std::move(fit.estimates);
}

void WholeModel::forecast(FitForecast& forecast) const {
  const auto parameters = static_cast<double>(context_.terms.parameter_count());
  const WholeProblem whole = problem();
  double seconds = parameters * 1e5 / kExactOperationsPerSecond;
  double bytes = parameters * 400;
  if (context_.options.method == Method::kExact) {
    const ExactPlan plan = plan_within_memory(whole);
    seconds = plan.operations / kExactOperationsPerSecond;
    bytes += plan.bytes;
    forecast.notes.push_back(fmt::format("The junction tree has width {}.", plan.width));
  } else if (context_.options.method == Method::kJointPseudo) {
    Stopwatch clock;
    seconds = forecast_joint_pseudo(whole, [&] { return clock.lap(); });
    bytes = peak_memory() - memory_in_use() + parameters * 400;
  }
  forecast.seconds = forecast.one_core_seconds += seconds;
  forecast.master_bytes = std::max(peak_memory(), memory_in_use() + bytes);
  forecast.notes.emplace_back(
      "For this method the time is only a rough guess, and it takes no account of the ranks.");
}

bool WholeModel::has_full_likelihood(const Estimates& estimates) const {
  const bool complete = context_.columns.most_missing == 0;
  if (std::ranges::max(estimates.statuses) == Status::kUnconverged ||
      std::ranges::count(estimates.regions, PriorUse::kThin, &RegionOutcome::prior) > 0)
    return false;
  if (context_.fits_whole_model())
    return context_.options.method == Method::kExact && (complete || context_.uses_em);
  return complete && std::ranges::all_of(estimates.regions,
                                         [](const RegionOutcome& region) { return region.buffer == 0; });
}

// For regions that are whole components. Unless they needed the prior, their estimates are the maximum.
void WholeModel::find_supremum(const Estimates& estimates) {
  const WholeProblem whole = problem();
  if (context_.options.ridge == 0 && estimates.used_prior()) {
    supremum_ = fit_exactly(whole, plan_exact_fit(whole)).supremum;
    return;
  }
  Supremum& supremum = supremum_.emplace();
  supremum.is_attained = std::ranges::max(estimates.statuses) != Status::kBoundary;
  supremum.rank = supremum.free_parameters = static_cast<double>(estimates.parameters.size());
  supremum.log_likelihood = log_likelihood_of({{}, context_.terms, estimates.parameters, {}, {}},
                                              whole.columns, context_.weighting);
}

void WholeModel::report(const Estimates& estimates, RunRecord& record, FitSummary& summary) {
  std::ranges::move(notes_, std::back_inserter(summary.notes));
  if (!em_values_.empty()) record.details.add("em_log_likelihoods", em_values_);
  if (!has_full_likelihood(estimates)) return;
  if (!supremum_) find_supremum(estimates);
  report_statistics(problem(), *supremum_, impossible_rows_, record, summary);
}

}  // namespace hopfit
