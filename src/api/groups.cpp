#include "api/resumable_output.hpp"
#include "api/save_model.hpp"
#include "api/with_settings.hpp"
#include "groups/compare_groups.hpp"
#include "hopfit/files.hpp"
#include "io/dataset/data_file.hpp"
#include "learn/learn_rules.hpp"
#include "machine/stopwatch.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

RunIdentity identity_of_tests(const GroupsOptions& options, const Dataset& data,
                              const std::string& fingerprint, const std::string& model) {
  RunIdentity identity = identity_of(options.test.estimator, data, fingerprint);
  identity["the model"] = model;
  identity["--by"] = options.data.by;
  identity["--resamples"] = std::to_string(options.test.resamples);
  return identity;
}

ComparedGroups compare_given_terms(const GroupsOptions& options, ResumableOutput& output, Session& session) {
  Problem problem = load_problem(*open_data(options.data), options.data, read_terms(options.model));
  output.start_checkpoint(
      identity_of_tests(options, problem.data, problem.data_fingerprint, problem.model_fingerprint),
      problem.notes);
  return compare_loaded(std::move(problem), options.test, options.ship, session);
}

ComparedGroups compare_learned_terms(const GroupsOptions& options, ResumableOutput& output,
                                     Session& session) {
  LoadedData loaded = load_data(*open_data(options.data), options.data);
  RunIdentity identity = identity_of_tests(options, loaded.data, loaded.fingerprint, "learned");
  identity.merge(identity_of(options.test.selection, SearchRules(), {}));
  output.start_checkpoint(std::move(identity), loaded.notes);
  return compare_loaded(std::move(loaded), options.test, session);
}

}  // namespace

GroupComparison compare_groups(const GroupsOptions& options, Session& session) {
  return compare_groups(options, session, Json::object());
}

GroupComparison compare_groups(const GroupsOptions& options, Session& session, const Json& settings) {
  const ActiveSession scope(session);
  Crew::of(session).workers_read = options.ship == Ship::kAuto;
  Stopwatch clock;
  if (options.data.by.empty()) reject("--by is needed: name the column of the groups");
  const ModelOptions& model = options.model;
  const bool learns = (model.model + model.formula + model.graph + model.lattice).empty();
  std::vector<std::string> extras = extras_of_fit(options.data);
  extras.emplace_back("differences.csv");
  if (learns) extras.emplace_back("model.txt");
  ResumableOutput output(options.output, session, std::move(extras));
  ComparedGroups compared = (learns ? compare_learned_terms : compare_given_terms)(options, output, session);
  save_run(compared.pooled, settings, session, Json::object({{"compare", clock.lap()}}), output);
  compared.pooled.summary.seconds = clock.total();
  return std::move(compared).into_value();
}

}  // namespace hopfit
