#include "hopfit/fit.hpp"

#include "api/save_model.hpp"
#include "api/with_settings.hpp"
#include "fit/node_table.hpp"
#include "hopfit/files.hpp"
#include "input/data_content.hpp"
#include "io/dataset/data_file.hpp"
#include "machine/stopwatch.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

// Only the columns that the terms name are read.
Problem read_problem(const FitOptions& options) {
  const auto file = open_data(options.data);
  return load_problem(*file, options.data, read_terms(options.model));
}

}  // namespace

Data read_data(const DataOptions& options) {
  return DataContent::trusted(load_data(*open_data(options), options));
}

FitSummary fit(const FitOptions& options, Session& session) { return fit(options, session, Json::object()); }

FitSummary fit(const FitOptions& options, Session& session, const Json& settings) {
  const ActiveSession scope(session);
  Stopwatch clock;
  Crew::of(session).workers_read = options.ship == Ship::kAuto;
  ResumableOutput output(options.output, session, extras_of_fit(options.data));
  Problem problem = read_problem(options);
  Json seconds = Json::object({{"read", clock.lap()}});

  RunIdentity identity = identity_of(options.estimator, problem.data, problem.data_fingerprint);
  identity["the model"] = problem.model_fingerprint;
  output.start_checkpoint(std::move(identity), problem.notes);
  ModelContent fitted = fit_content(std::move(problem), options.estimator, options.ship, session);
  seconds.add("fit", clock.lap());

  save_run(fitted, settings, session, std::move(seconds), output);
  fitted.summary.seconds = clock.total();
  return std::move(fitted.summary);
}

FitResult fit(const Table& table, const ModelOptions& model, const EstimatorOptions& estimator,
              Session& session) {
  const Model fitted = fit(Data(table), read_terms(model), estimator, session);
  const Distribution& distribution = ModelContent::of(fitted).model;
  FitResult result{fitted.summary(), {}};
  for (TermId t = 0; t < distribution.terms.size(); ++t) {
    for (std::size_t p = distribution.terms.offset(t); p < distribution.terms.offset(t + 1); ++p)
      result.parameters.push_back(describe_parameter(distribution, t, p));
  }
  return result;
}

FitForecast forecast_fit(const FitOptions& options, Session& session) {
  return forecast_fit([&] { return read_problem(options); }, options.estimator, options.ship, session);
}

}  // namespace hopfit
