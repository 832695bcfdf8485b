#include "fit/node_table.hpp"

#include <cmath>

#include <algorithm>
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

std::vector<double> affordable_predictabilities(const Distribution& model, const Dataset& data,
                                                bool held_out) {
  const std::size_t size = model.variables.size();
  const auto rows = static_cast<double>(data.rows);
  if (static_cast<double>(size) * std::min(rows, kEnoughPredictedRows) > kMostPredictedValues)
    return std::vector<double>(size, NAN);
  std::vector<double> fitted = held_out ? std::vector<double>(size) : interaction_parameters(model);
  if (rows <= kEnoughPredictedRows) return predictabilities(model, data.load_all(), data.weights, fitted);
  const double share = std::min(1.0, kEnoughPredictedRows / data.weights.observations(data.rows));
  const Subsample some = draw_share(data.load_all(), {data.weights.counts, data.weights.survey}, share, 0);
  for (double& parameters : fitted) parameters *= share;
  return predictabilities(model, some.columns, some.weights, fitted);
}

}  // namespace

void add_node_table(ModelContent& content, const Dataset& data, bool held_out) {
  const Distribution& model = content.model;
  const std::size_t size = model.variables.size();
  if (size > kMostNodes || model.parameters.size() > kMostNodeParameters) return;
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  const Centralities centralities = centralities_of(size, edges);
  const std::vector<std::uint32_t> communities = communities_of(size, edges);
  const std::vector<double> shares = affordable_predictabilities(model, data, held_out);
  FrameRows<std::string, double, double, double, std::int64_t> rows(
      "variable", "strength", "expected_influence", "predictability", "community");
  for (VariableId v = 0; v < size; ++v) {
    rows.add(escaped_term(model.variables, {&v, 1}), centralities.strength[v], centralities.influence[v],
             shares[v], std::int64_t{communities[v]} + 1);
  }
  content.tables["nodes"] = rows.take();
}

ModelContent fit_content(Problem problem, const EstimatorOptions& options, Ship ship, Session& session) {
  if (problem.data.variables.size() > kMostNodes)
    return content_of(estimate_model(std::move(problem), options, ship, session));
  const Dataset data = problem.data;
  ModelContent content = content_of(estimate_model(std::move(problem), options, ship, session));
  add_node_table(content, data);
  return content;
}

}  // namespace hopfit
