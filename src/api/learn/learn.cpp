#include "hopfit/learn.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/resumable_output.hpp"
#include "api/with_settings.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/models/exports.hpp"
#include "learn/learn_bootstrap.hpp"
#include "learn/learn_rules.hpp"
#include "learn/learn_validation.hpp"
#include "machine/stopwatch.hpp"
#include "text/escape.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::optional<LoadedData> load_held_out(const LearnOptions& options, const Dataset& training) {
  if (options.selection.validation.empty()) return std::nullopt;
  DataOptions held_out = options.data;
  held_out.path = options.selection.validation;
  held_out.baselines.clear();
  held_out.levels.clear();
  return load_data_for(held_out, training.variables);
}

std::vector<std::string> selection_files(const LearnOptions& options) {
  std::vector<std::string> names{"model.txt", "evidence.csv"};
  if (!options.selection.validation.empty()) names.emplace_back("validation.csv");
  if (options.selection.bootstrap > 0) names.emplace_back("bootstrap.csv");
  return names;
}

RunIdentity identity_of_run(const LearnOptions& options, const SearchRules& rules, const LoadedData& loaded,
                            const std::optional<LoadedData>& held_out) {
  RunIdentity identity = identity_of(options.estimator);
  identity.merge(identity_of(options.selection, rules));
  identity["the data"] = loaded.fingerprint;
  identity["the validation data"] = held_out ? held_out->fingerprint : "none";
  return identity;
}

LearnedModel choose_by_evidence(const Learner& learner, const EstimatorOptions& estimator) {
  Selection selection = learner.select(learner.data().weights, {learner.rules().least_evidence});
  FittedModel fitted = learner.refit(learner.data().weights, selection.generators, estimator);
  return {std::move(selection), estimator, std::move(fitted)};
}

LearnSummary describe_graph(const TermSet& terms) {
  const Graph graph(terms);
  LearnSummary summary;
  summary.edges = graph.edge_count();
  for (TermId t = 0; t < terms.size(); ++t) summary.triples += terms[t].size() == 3 ? 1 : 0;
  for (VariableId v = 0; v < graph.size(); ++v) {
    summary.isolated += graph.degree(v) == 0 ? 1 : 0;
    summary.max_degree = std::max(summary.max_degree, graph.degree(v));
  }
  return summary;
}

void note_selection(LearnedModel& learned, const LearnSummary& graph) {
  std::vector<std::string> incomplete;
  incomplete.reserve(learned.selection.incomplete.size());
  for (const VariableId v : learned.selection.incomplete)
    incomplete.push_back(learned.fitted.model.variables[v].name);
  std::vector<std::string>& notes = learned.fitted.summary.notes;
  if (!incomplete.empty()) {
    notes.push_back(
        fmt::format("Edges may be missing at {}: a search stops at {} parameters, or half as many as there "
                    "are observations. Merging rare levels makes room.",
                    quote_list(incomplete), kMaxVertexParameters));
  }
  if (graph.edges > 0)
    notes.emplace_back("The same data chose the graph, so the standard errors are optimistic.");
  learned.fitted.record.selection =
      Json::object({{"edges", graph.edges},
                    {"triples", graph.triples},
                    {"isolated", graph.isolated},
                    {"max_degree", graph.max_degree},
                    {"p_value", std::exp(-learned.selection.sparsity.threshold.value_or(0))},
                    {"incomplete", incomplete}});
}

void write_evidence(const LearnedModel& learned, const std::filesystem::path& path) {
  const Distribution& model = learned.fitted.model;
  const std::span<const RankedTerm> ranked = learned.selection.ranked;
  write_csv(path, "term,minus_log_p,selected", ranked.size(),
            [&](CsvText& csv, std::size_t first, std::size_t last) {
              for (const RankedTerm& term : ranked.subspan(first, last - first)) {
                csv.text(escaped_term(model.variables, term.term()))
                    .number(term.evidence)
                    .text(model.terms.find(term.term()) == kNoTerm ? "false" : "true")
                    .end_row();
              }
            });
}

}  // namespace

LearnSummary learn(const LearnOptions& options, Session& session) {
  return learn(options, session, Json::object());
}

LearnSummary learn(const LearnOptions& options, Session& session, const Json& settings) {
  Stopwatch clock;
  check_selection(options.selection);
  ResumableOutput output(options.output, session, selection_files(options));
  LoadedData loaded = load_data(options.data);
  const std::optional<LoadedData> held_out = load_held_out(options, loaded.data);
  if (held_out) {
    for (const std::string& note : held_out->notes) loaded.notes.push_back("Validation data: " + note);
  }
  const Learner learner(loaded, options, search_rules(options, loaded), session);
  Json seconds = Json::object({{"read", clock.lap()}});

  output.start_checkpoint(identity_of_run(options, learner.rules(), loaded, held_out), loaded.notes);
  LearnedModel learned = held_out ? choose_by_validation(learner, held_out->data, options.estimator,
                                                         output.staging() / "validation.csv")
                                  : choose_by_evidence(learner, options.estimator);
  seconds.add("learn", clock.lap());
  if (options.selection.bootstrap > 0) {
    write_bootstrap(learner, learned, options.selection.bootstrap, options.estimator.seed,
                    output.staging() / "bootstrap.csv");
    seconds.add("bootstrap", clock.lap());
  }

  LearnSummary summary = describe_graph(learned.fitted.model.terms);
  std::vector<std::string>& notes = learned.fitted.summary.notes;
  notes.insert(notes.begin(), loaded.notes.begin(), loaded.notes.end());
  note_selection(learned, summary);
  write_evidence(learned, output.staging() / "evidence.csv");
  write_generators(learned.fitted.model, output.staging() / "model.txt");
  save_fitted_model(learned.fitted, settings, session, std::move(seconds), output);
  summary.fit = std::move(learned.fitted.summary);
  summary.fit.seconds = clock.total();
  return summary;
}

}  // namespace hopfit
