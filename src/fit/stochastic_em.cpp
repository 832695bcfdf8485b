#include "fit/stochastic_em.hpp"

#include <algorithm>
#include <bit>

#include "machine/control.hpp"

namespace hopfit {

Completions::Completions(const FitContext& context)
    : context_(context),
      completed_(split_incomplete_rows(context.data)),
      weighting_(completed_.rows, completed_.weights),
      observed_{completed_.load_all(), completed_.source},
      draws_(context.terms, observed_.columns) {}

const Dataset& Completions::next(std::span<const double> parameters) {
  const bool is_first = round_++ == 0;
  const std::uint64_t seed = context_.options.seed * 1'000'003 + round_;
  const int sweeps = is_first ? 1 : EmSchedule(context_.columns).sweeps;
  completed_.source = std::make_shared<ColumnsInMemory>(draws_.next(parameters, sweeps, seed));
  return completed_;
}

const Dataset& Completions::first() {
  return next(independence_parameters(context_.terms, context_.columns.frequencies));
}

Estimates fit_by_stochastic_em(const FitContext& context, FitJob& job, Session& session) {
  using enum FitJob::Detail;
  const EmSchedule schedule(context.columns);
  Stage stage("EM", 1);
  Completions completions(context);
  job.carry_starts_over(true);
  int rounds = 0;
  Estimates latest;
  const auto fit_round = [&](FitJob::Detail detail) -> const Estimates& {
    job.use(rounds++ == 0 ? completions.first() : completions.next(latest.parameters),
            completions.weighting(), completions.observed());
    // A prior that came and went with the draws would be noise, and each search for a maximum is costly.
    job.keep_priors(rounds > kSettlingEmRounds ? latest.regions : std::vector<RegionOutcome>());
    latest = job.fit(session, detail);
    stage.reach(static_cast<double>(rounds) / (rounds + kFewestEmRounds / 2.0));  // how many is not known
    return latest;
  };
  const bool has_errors = std::ranges::none_of(fit_round(kErrors).statuses,
                                               [](Status status) { return status == Status::kTooLarge; });
  if (context.options.method == Method::kAuto)
    job.set_apart(find_faint_variables(context.terms, context.data, context.weighting,
                                       context.columns.has_missing, latest));
  const int settling = has_errors ? kSettlingEmRounds : schedule.settling;
  const int fewest = has_errors ? kFewestEmRounds : settling + schedule.kept;
  while (rounds < settling) fit_round(kErrors);
  RoundAverage average(context.terms);
  while (rounds < fewest || (rounds < kMaxEmRounds && average.noise() > kEmNoiseTolerance)) {
    // Errors hardly change from round to round, so costly ones are renewed ever less often.
    const auto kept = static_cast<unsigned>(rounds - settling);
    average.add(fit_round(kept == 0                               ? kStatuses
                          : kept > 2 && std::has_single_bit(kept) ? kErrors
                                                                  : kCheapErrors));
  }
  job.use(context.data, context.weighting);
  job.set_apart({});
  job.carry_starts_over(false);
  job.keep_priors({});
  Estimates estimates = average.finish();
  estimates.em_rounds = rounds;
  mark_unobserved(context.terms, context.data, context.weighting, estimates.statuses);
  return estimates;
}

}  // namespace hopfit
