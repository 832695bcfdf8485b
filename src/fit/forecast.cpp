#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/fit_memory.hpp"
#include "fit/fit_notes.hpp"
#include "fit/fitted_model.hpp"
#include "fit/mending.hpp"
#include "fit/routed_fit.hpp"
#include "fit/stochastic_em.hpp"
#include "inference/row_block.hpp"
#include "machine/memory.hpp"
#include "machine/stopwatch.hpp"
#include "model/scale.hpp"
#include "parallel/crew.hpp"
#include "region/region_survey.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr double kLongestTrial = 3;  // seconds
constexpr double kWritingSecondsPerParameter = 4e-7;
constexpr double kDispatchSecondsPerVertex = 2e-6;

struct BatchTimes {
  double total = 0, longest = 0;
};

// Times a few batches, evenly spaced through the total cost, so that each stands for an equal part of it.
BatchTimes time_batches(const FitJob& job, const RegionSurvey& survey) {
  const std::size_t trials = std::min<std::size_t>(job.batch_count(), 8);
  std::vector<double> costs(job.batch_count());
  for (std::size_t b = 0; b < costs.size(); ++b) {
    for (const VariableId v : job.vertices(b)) costs[b] += survey.costs[v];
  }
  const double part = std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(trials);
  BatchTimes times;
  double passed = part / 2;
  for (std::size_t b = 0; b < costs.size(); ++b) {
    passed += costs[b];
    const double parts = std::floor(passed / part);
    passed -= parts * part;
    if (parts == 0) continue;
    double seconds = costs[b] / kRegionCostPerSecond;
    if (seconds < kLongestTrial) {
      const Stopwatch clock;
      job.run(b);
      seconds = clock.total();
    }
    times.total += seconds * parts * part / costs[b];
    times.longest = std::max(times.longest, seconds);
  }
  return times;
}

std::vector<FitForecast::Vertex> costliest_vertices(const RegionRules& rules, const RegionSurvey& survey,
                                                    double seconds) {
  constexpr std::ptrdiff_t kListed = 5;
  std::vector<VariableId> order(survey.costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](VariableId v) { return survey.costs[v] == 0; });
  const auto end = order.begin() + std::min(kListed, std::ssize(order));
  std::ranges::partial_sort(order, end, {}, [&](VariableId v) { return std::pair(-survey.costs[v], v); });
  const double total = std::accumulate(survey.costs.begin(), survey.costs.end(), 0.0);
  RegionChooser chooser(rules);
  std::vector<FitForecast::Vertex> vertices;
  for (const VariableId v : std::span(order.begin(), end)) {
    const Region& region = chooser.choose(v);
    vertices.push_back({rules.variables[v].name, region.interior.size(), region.buffer.size(),
                        static_cast<std::size_t>(region.size.parameters), seconds * survey.costs[v] / total});
  }
  return vertices;
}

FitForecast outline_of(const Problem& problem, const FitContext& context) {
  FitForecast forecast;
  forecast.method = context.method_name();
  forecast.observations = context.weighting.observations;
  forecast.variables = problem.terms.variable_count();
  forecast.parameters = problem.terms.parameter_count();
  forecast.notes = problem.notes;
  note_missing_values(context, forecast.notes);
  return forecast;
}

}  // namespace

FitForecast forecast_fit(const std::function<Problem()>& load, const EstimatorOptions& estimator, Ship ship,
                         Session& session) {
  const ActiveSession scope(session);
  const double bare_process = memory_in_use();
  Stopwatch clock;
  const Problem problem = load();
  const FitContext asked(problem.data, problem.terms, estimator, ship);
  if (has_scores(problem.data.variables))
    reject(
        "--dry-run has no forecast for ordinal or numeric variables; time a fit of some of the rows instead");
  RoutedFit first(asked, problem.impossible);
  const FitContext& context = first.context();
  FitForecast forecast = outline_of(problem, context);
  if (context.fits_whole_model()) {
    forecast.worker_bytes = bare_process;
    forecast.one_core_seconds = clock.lap();
    first.whole().forecast(forecast);
    return forecast;
  }
  check_fit_memory(context, session.threads());
  FitJob job(context);
  double serial =
      clock.lap() + kWritingSecondsPerParameter * static_cast<double>(problem.terms.parameter_count());
  const double loading_peak = peak_memory();
  const double loaded = memory_in_use();

  const RegionSurvey survey = survey_regions(job.rules());
  const double cores = session.ranks() * session.threads();
  double rounds = 1;
  double drawing = 0;  // in each round, on one core
  double draws_at_once = 1;
  std::optional<Completions> completions;
  if (context.uses_em) {
    const EmSchedule schedule(context.columns);
    rounds =
        survey.shrunk == 0 && context.options.hops > 1 ? kFewestEmRounds : schedule.settling + schedule.kept;
    completions.emplace(context);
    job.use(completions->first(), completions->weighting(), completions->observed());
    clock.lap();
    completions->next(independence_parameters(context.terms, context.columns.frequencies));
    draws_at_once = static_cast<double>(block_count(completions->observed().columns.rows()));
    drawing = clock.lap() * std::min(draws_at_once, cores);
  }
  if (context.options.method == Method::kAuto || context.options.refine) {
    const Estimates stand_in{independence_parameters(context.terms, context.columns.frequencies),
                             {},
                             {},
                             std::vector<RegionOutcome>(context.graph.size(), {.buffer = 1})};
    clock.lap();
    test_equations(context, stand_in);
    serial += clock.lap();
    forecast.notes.emplace_back(
        "The time leaves out refinement, which most real data need, and which takes from a second to "
        "minutes.");
  }
  const BatchTimes times = time_batches(job, survey);

  forecast.shrunk = survey.shrunk;
  forecast.one_core_seconds = serial + rounds * (times.total + drawing);
  forecast.seconds = serial + rounds * (std::max(times.longest, times.total / cores) +
                                        drawing / std::min(draws_at_once, cores));
  const double unshared = serial / rounds + times.longest + drawing / draws_at_once +
                          kDispatchSecondsPerVertex * static_cast<double>(forecast.variables);
  forecast.useful_ranks =
      std::min(job.batch_count(), 1 + static_cast<std::size_t>((times.total + drawing) / unshared));
  const double fitting = session.threads() * std::max(survey.memory, memory_in_use() - loaded);
  forecast.worker_bytes = bare_process + fitting;
  forecast.master_bytes = std::max(loading_peak, loaded + merging_memory(context) + fitting);
  forecast.costliest = costliest_vertices(job.rules(), survey, rounds * times.total);
  return forecast;
}

}  // namespace hopfit
