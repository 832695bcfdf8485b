#include "hopfit/fit.hpp"

#include "api/resumable_output.hpp"
#include "api/with_settings.hpp"
#include "fit/fitted_model.hpp"
#include "machine/stopwatch.hpp"

namespace hopfit {

FitSummary fit(const FitOptions& options, Session& session) { return fit(options, session, Json::object()); }

FitSummary fit(const FitOptions& options, Session& session, const Json& settings) {
  Stopwatch clock;
  ResumableOutput output(options.output, session);
  Problem problem = load_problem(options.data, options.model);
  Json seconds = Json::object({{"read", clock.lap()}});

  RunIdentity identity = identity_of(options.estimator);
  identity["the data"] = problem.data_fingerprint;
  identity["the model"] = problem.model_fingerprint;
  output.start_checkpoint(std::move(identity), problem.notes);
  FittedModel fitted = estimate_model(std::move(problem), options.estimator, options.ship, session);
  seconds.add("fit", clock.lap());

  save_fitted_model(fitted, settings, session, std::move(seconds), output);
  fitted.summary.seconds = clock.total();
  return std::move(fitted.summary);
}

}  // namespace hopfit
