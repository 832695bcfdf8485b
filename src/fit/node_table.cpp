#include "fit/node_table.hpp"

#include <algorithm>
#include <cmath>

#include "fit/coefficient_table.hpp"
#include "structure/centrality.hpp"
#include "structure/predictability.hpp"
#include "structure/resample.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {
namespace {

// Past these the table, or its pass over the data, would slow a fit that is shared among many cores.
constexpr std::size_t kMostNodes = 2000;
constexpr std::size_t kMostNodeParameters = 1'000'000;
constexpr double kMostPredictedValues = 5e6;
constexpr double kEnoughPredictedRows = 20'000;  // for a standard error under 0.01

std::vector<double> interaction_parameters(const Distribution& model) {
  std::vector<double> counts(model.variables.size());
  for (TermId t = 0; t < model.terms.size(); ++t) {
    if (model.terms[t].size() == 1) continue;
    for (const VariableId v : model.terms[t])
      counts[v] += static_cast<double>(coefficient_count(model.variables, model.terms[t]));
  }
  return counts;
}

// The rows that predictability is measured on.
struct PredictedRows {
  Subsample rows;       // without columns if they would be too many
  double fitted_share;  // of all those that the model was fitted to
};

PredictedRows rows_to_predict(const Dataset& data, bool held_out) {
  const auto rows = static_cast<double>(data.rows);
  if (static_cast<double>(data.variables.size()) * std::min(rows, kEnoughPredictedRows) >
      kMostPredictedValues)
    return {};
  if (rows <= kEnoughPredictedRows) return {{data.load_all(), data.weights}, held_out ? 0.0 : 1.0};
  const double share = std::min(1.0, kEnoughPredictedRows / data.weights.observations(data.rows));
  return {draw_share(data.load_all(), {data.weights.counts, data.weights.survey}, share, 0),
          held_out ? 0 : share};
}

std::vector<double> predict(const Distribution& model, const PredictedRows& predicted) {
  if (predicted.rows.columns.size() == 0) return std::vector<double>(model.variables.size(), NAN);
  std::vector<double> fitted = interaction_parameters(model);
  for (double& parameters : fitted) parameters *= predicted.fitted_share;
  return predictabilities(model, predicted.rows.columns, predicted.rows.weights, fitted);
}

Frame node_frame(const Distribution& model, const PredictedRows& predicted) {
  const std::size_t size = model.variables.size();
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  const Centralities centralities = centralities_of(size, edges);
  const std::vector<std::uint32_t> communities = communities_of(size, edges);
  const std::vector<double> shares = predict(model, predicted);
  FrameRows<std::string, double, double, double, std::int64_t> rows(
      "variable", "strength", "expected_influence", "predictability", "community");
  for (VariableId v = 0; v < size; ++v) {
    rows.add(escaped_term(model.variables, {&v, 1}), centralities.strength[v], centralities.influence[v],
             shares[v], std::int64_t{communities[v]} + 1);
  }
  return rows.take();
}

// A small table's fit is quicker than this table, so that waits until it is wanted.
decltype(ModelContent::nodes) deferred_nodes(const TermSet& terms, const Dataset& data, bool held_out) {
  if (terms.variable_count() > kMostNodes || terms.parameter_count() > kMostNodeParameters) return {};
  return
      [rows = rows_to_predict(data, held_out)](const Distribution& model) { return node_frame(model, rows); };
}

}  // namespace

void add_node_table(ModelContent& content, const Dataset& data, bool held_out) {
  content.nodes = deferred_nodes(content.model.terms, data, held_out);
}

ModelContent fit_content(Problem problem, const EstimatorOptions& options, Ship ship, Session& session) {
  auto nodes = deferred_nodes(problem.terms, problem.data, false);
  ModelContent content = content_of(estimate_model(std::move(problem), options, ship, session));
  content.nodes = std::move(nodes);
  return content;
}

}  // namespace hopfit
