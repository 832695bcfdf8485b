#include "api/fit/stochastic_em.hpp"

#include "inference/missing/draw_missing.hpp"

namespace hopfit {

Completions::Completions(const FitContext& context)
    : context_(context),
      completed_(split_incomplete_rows(context.data)),
      weighting_(completed_.rows, completed_.weights),
      observed_(completed_.load_all()) {}

const Dataset& Completions::next(std::span<const double> parameters) {
  const bool is_first = round_++ == 0;
  const std::uint64_t seed = context_.options.seed * 1'000'003 + round_;
  latest_ = draw_missing(context_.terms, parameters, observed_, is_first ? nullptr : &latest_,
                         is_first ? 1 : EmSchedule(context_.columns).sweeps, seed);
  completed_.source = std::make_shared<ColumnsInMemory>(latest_);
  return completed_;
}

const Dataset& Completions::first() {
  return next(independence_parameters(context_.terms, context_.columns.frequencies));
}

Estimates fit_by_stochastic_em(const FitContext& context, FitJob& job, Session& session) {
  const EmSchedule schedule(context.columns);
  Completions completions(context);
  RoundAverage average;
  std::vector<double> parameters;
  for (int round = 0; round < schedule.settling + schedule.kept; ++round) {
    job.use(round == 0 ? completions.first() : completions.next(parameters), completions.weighting());
    Estimates estimates = job.fit(session, round == schedule.settling);
    parameters = estimates.parameters;
    if (round >= schedule.settling) average.add(std::move(estimates));
  }
  job.use(context.data, context.weighting);
  Estimates estimates = average.finish();
  mark_unobserved(context.terms, context.data, context.weighting, estimates.statuses);
  return estimates;
}

}  // namespace hopfit
