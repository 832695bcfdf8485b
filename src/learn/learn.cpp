#include "learn/learn.hpp"

#include <fmt/core.h>

#include <cmath>

#include "fit/node_table.hpp"
#include "input/data_content.hpp"
#include "input/impossible_cells.hpp"
#include "input/scored_columns.hpp"
#include "learn/learn_bootstrap.hpp"
#include "learn/learn_rules.hpp"
#include "learn/learn_validation.hpp"
#include "machine/stopwatch.hpp"
#include "options/shared_options.hpp"
#include "parallel/crew.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

LearnedModel choose_by_evidence(const Learner& learner, const EstimatorOptions& estimator) {
  Selection selection = learner.select({learner.rules().least_evidence});
  FittedModel fitted = learner.refit(selection.generators, estimator);
  return {std::move(selection), estimator, std::move(fitted)};
}

void note_copies(LearnedModel& learned) {
  constexpr std::size_t kMostNamed = 8;
  const std::span<const CopiedVariable> copies = learned.selection.copies;
  if (copies.empty()) return;
  const std::vector<Variable>& variables = learned.fitted.model.variables;
  std::string names;
  for (const CopiedVariable& found : copies.first(std::min(copies.size(), kMostNamed))) {
    names += fmt::format("{}{} of {}", names.empty() ? "" : ", ", quote(variables[found.copy].name),
                         quote(variables[found.source].name));
  }
  if (copies.size() > kMostNamed) names += fmt::format(", and {} more", copies.size() - kMostNamed);
  learned.fitted.summary.notes.push_back(
      fmt::format("Some columns are copies or groupings of others, or nearly so: {}. Each can be joined only "
                  "to its source, "
                  "which has the other edges. Leave them out with --drop.",
                  names));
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

Frame evidence_frame(const LearnedModel& learned) {
  const Distribution& model = learned.fitted.model;
  FrameRows<std::string, double, bool> rows("term", "minus_log_p", "selected");
  for (const RankedTerm& term : learned.selection.ranked)
    rows.add(escaped_term(model.variables, term.term()), term.evidence,
             model.terms.find(term.term()) != kNoTerm);
  return rows.take();
}

}  // namespace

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

void add_validation_notes(const LoadedData& held_out, std::vector<std::string>& notes) {
  for (const std::string& note : held_out.notes) notes.push_back("Validation data: " + note);
}

ModelContent learn_model(const Learner& learner, const std::optional<LoadedData>& held_out,
                         std::span<const std::string> data_notes, Json& seconds) {
  Stopwatch clock;
  const EstimatorOptions& estimator = learner.options().estimator;
  decltype(ModelContent::tables) tables;
  LearnedModel learned = held_out
                             ? choose_by_validation(learner, held_out->data, estimator, tables["validation"])
                             : choose_by_evidence(learner, estimator);
  seconds.add("learn", clock.lap());
  if (learner.options().selection.bootstrap > 0) {
    bootstrap(learner, learned, tables);
    seconds.add("bootstrap", clock.lap());
  }
  std::vector<std::string>& notes = learned.fitted.summary.notes;
  notes.insert(notes.begin(), data_notes.begin(), data_notes.end());
  note_copies(learned);
  note_selection(learned, describe_graph(learned.fitted.model.terms));
  tables["evidence"] = evidence_frame(learned);
  ModelContent content = content_of(std::move(learned.fitted));
  content.tables.merge(tables);
  add_node_table(content, held_out ? held_out->data : learner.data(), held_out.has_value());
  content.lists_generators = true;
  return content;
}

Model learn(const Data& data, const SelectionOptions& selection, const EstimatorOptions& estimator,
            Session& session, const SelectionInputs& inputs) {
  const ActiveSession scope(session);
  const Stopwatch clock;
  if (!(selection.require + selection.forbid + selection.validation + selection.structural_zeros).empty())
    reject(
        "--require, --forbid, --validation and --structural-zeros take values here, not the names of files");
  check_selection(selection, inputs.validation.has_value());
  LoadedData loaded = load_data(data);
  make_factors_ordinal(loaded, DataContent::of(data).ordered_factors, DataContent::of(data).options.trend);
  std::optional<LoadedData> held_out;
  if (inputs.validation)
    add_validation_notes(held_out.emplace(load_data_for(*inputs.validation, loaded.data.variables)),
                         loaded.notes);
  const LearnOptions options{{}, selection, estimator, {}};
  const Learner learner(loaded, options, search_rules(selection, inputs, loaded),
                        impossible_cells_of(inputs.impossible, loaded.data.variables), session);
  Json seconds = Json::object();
  ModelContent content = learn_model(learner, held_out, loaded.notes, seconds);
  content.options = [estimator, selection] { return settings_of(estimator, selection); };
  content.summary.seconds = clock.total();
  return std::move(content).into_value();
}

}  // namespace hopfit
