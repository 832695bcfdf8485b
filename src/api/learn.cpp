#include "learn/learn.hpp"

#include "api/save_model.hpp"
#include "api/with_settings.hpp"
#include "hopfit/files.hpp"
#include "input/levels.hpp"
#include "input/scored_columns.hpp"
#include "io/dataset/data_file.hpp"
#include "io/models/impossible_file.hpp"
#include "learn/learn_rules.hpp"
#include "machine/stopwatch.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

std::optional<Terms> read_edges(const std::string& path) {
  if (path.empty()) return std::nullopt;
  ModelOptions file;
  file.graph = path;
  return read_terms(file);
}

std::vector<ImpossibleCells> read_zeros(const std::string& path, const Dataset& data) {
  if (path.empty()) return {};
  return read_impossible_cells(TextInput(path), data.variables);
}

std::optional<LoadedData> load_held_out(const LearnOptions& options, const Dataset& training) {
  if (options.selection.validation.empty()) return std::nullopt;
  DataOptions held_out = options.data;
  held_out.path = options.selection.validation;
  held_out.baselines.clear();
  held_out.levels.clear();
  keep_labels_of(training.variables, held_out);
  return load_data_for(*open_data(held_out), held_out, training.variables);
}

std::vector<std::string> selection_files(const LearnOptions& options) {
  std::vector<std::string> names = extras_of_fit(options.data);
  names.insert(names.end(), {"model.txt", "evidence.csv"});
  if (!options.selection.validation.empty()) names.emplace_back("validation.csv");
  if (options.selection.bootstrap > 0) names.insert(names.end(), {"bootstrap.csv", "stability.csv"});
  return names;
}

RunIdentity identity_of_run(const Learner& learner, const LoadedData& loaded,
                            const std::optional<LoadedData>& held_out) {
  RunIdentity identity = identity_of(learner.options().estimator, loaded.data, loaded.fingerprint);
  identity.merge(identity_of(learner.options().selection, learner.rules(), learner.zeros()));
  identity["the validation data"] = held_out ? held_out->fingerprint : "none";
  return identity;
}

}  // namespace

LearnSummary learn(const LearnOptions& options, Session& session) {
  return learn(options, session, Json::object());
}

LearnSummary learn(const LearnOptions& options, Session& session, const Json& settings) {
  const ActiveSession scope(session);
  Stopwatch clock;
  check_selection(options.selection, !options.selection.validation.empty());
  ResumableOutput output(options.output, session, selection_files(options));
  LoadedData loaded = load_data(*open_data(options.data), options.data);
  suggest_ordinal(loaded);
  const std::optional<LoadedData> held_out = load_held_out(options, loaded.data);
  if (held_out) add_validation_notes(*held_out, loaded.notes);
  const SelectionInputs inputs{read_edges(options.selection.require), read_edges(options.selection.forbid)};
  const Learner learner(loaded, options, search_rules(options.selection, inputs, loaded),
                        read_zeros(options.selection.structural_zeros, loaded.data), session);
  Json seconds = Json::object({{"read", clock.lap()}});

  output.start_checkpoint(identity_of_run(learner, loaded, held_out), loaded.notes);
  ModelContent learned = learn_model(learner, held_out, loaded.notes, seconds);
  save_run(learned, settings, session, std::move(seconds), output);
  LearnSummary summary = describe_graph(learned.model.terms);
  summary.fit = std::move(learned.summary);
  summary.fit.seconds = clock.total();
  return summary;
}

}  // namespace hopfit
