#include "fit/routed_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/fit_memory.hpp"
#include "fit/part_problem.hpp"
#include "fit/stochastic_em.hpp"

namespace hopfit {
namespace {

// Under --missing available an exact fit would not be the full likelihood's.
Routes routes_for(const FitContext& context, bool has_zeros) {
  const bool drops_values =
      context.options.missing == Missing::kAvailable && context.columns.most_missing > 0;
  if (context.options.method != Method::kAuto || has_zeros || drops_values) return {};
  return cheap_routes(route_problem(context, context.region_rules()));
}

FitContext as_exact(FitContext context) {
  context.options.method = Method::kExact;
  context.options.refine = false;
  context.options.missing = Missing::kEm;
  context.uses_em = context.columns.most_missing > 0;
  context.starved.reset();
  context.missingness_cause.reset();
  return context;
}

bool is_one_exact_fit(const Routes& routes) {
  return !routes.has(Route::kRegions) && routes.has(Route::kExact) != routes.has(Route::kExactUnderPrior);
}

WeakPrior weak_prior_of(const Routes& routes) {
  if (routes.has(Route::kExactUnderPrior)) return WeakPrior::kAlways;
  return routes.is_sparse ? WeakPrior::kIfNoMaximum : WeakPrior::kWhereUndetermined;
}

Estimates fit_by_regions(const FitContext& context, Session& session) {
  check_fit_memory(context, session.threads());
  FitJob job(context);
  return context.uses_em ? fit_by_stochastic_em(context, job, session) : job.fit(session);
}

void keep_errors(const Estimates& earlier, Estimates& exact) {
  for (std::size_t j = 0; j < exact.parameters.size(); ++j) {
    if (!std::isnan(exact.std_errors[j]) || exact.statuses[j] == Status::kUnconverged) continue;
    exact.std_errors[j] = earlier.std_errors[j];
    exact.statuses[j] = earlier.statuses[j];
  }
}

}  // namespace

RouteProblem route_problem(const FitContext& context, const RegionRules& rules) {
  return {rules, context.data, context.weighting, context.columns, context.options, context.uses_em};
}

RoutedFit::RoutedFit(const FitContext& asked, std::span<const ImpossibleCells> zeros)
    : asked_(asked),
      routes_(routes_for(asked, !zeros.empty())),
      exact_(is_one_exact_fit(routes_) ? std::optional(as_exact(asked)) : std::nullopt),
      whole_(context(), zeros, weak_prior_of(routes_)) {}

std::size_t RoutedFit::exact_beside_regions() const {
  return exact_ ? 0 : routes_.of.size() - std::ranges::count(routes_.of, Route::kRegions);
}

Estimates RoutedFit::fit(Session& session) {
  if (context().fits_whole_model()) return whole_.fit();
  if (exact_beside_regions() == 0) return fit_by_regions(asked_, session);
  Estimates estimates;
  fit_exact_routes(asked_, routes_, estimates);
  if (!routes_.has(Route::kRegions)) return estimates;
  const PartProblem rest(asked_, routes_.on(Route::kRegions));
  rest.put(fit_by_regions(rest.context(), session), estimates);
  return estimates;
}

// Beside regions, a component without a maximum is put under the prior as they are.
void fit_exact_routes(const FitContext& context, const Routes& routes, Estimates& estimates) {
  const bool has_earlier = !estimates.parameters.empty();
  for (const Route route : {Route::kExact, Route::kExactUnderPrior}) {
    if (!routes.has(route)) continue;
    const PartProblem part(context, routes.on(route));
    const FitContext exact = as_exact(part.context());
    Estimates found =
        WholeModel(exact, {}, route == Route::kExact ? WeakPrior::kIfNoMaximum : WeakPrior::kAlways).fit();
    if (has_earlier) keep_errors(part.take(estimates), found);
    part.put(found, estimates);
  }
}

}  // namespace hopfit
