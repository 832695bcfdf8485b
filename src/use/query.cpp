#include "inference/query.hpp"
#include <algorithm>
#include <cmath>
#include "family/family.hpp"
#include "family/family_use.hpp"
#include "parallel/crew.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {
namespace {

void check_joint(const Distribution& model, std::span<const VariableId> joint) {
  constexpr double kMostCells = 1e6;
  double cells = 1;
  for (const VariableId v : joint) {
    const Variable& variable = model.variables[v];
    if (variable.levels.empty())
      reject("--joint: {} was never observed, so it has no levels; leave it out", quote(variable.name));
    cells *= static_cast<double>(variable.levels.size());
  }
  if (cells > kMostCells)
    reject("--joint: the table of these {} variables has over {} cells; name fewer", joint.size(),
           grouped_digits(kMostCells));
}

std::vector<double> sampled_joint(const Distribution& model, const std::vector<Level>& evidence,
                                  std::span<const VariableId> joint, const Computing& computing,
                                  QuerySummary& summary) {
  const std::size_t rows =
      std::clamp<std::size_t>(std::bit_floor(20'000'000 / model.variables.size()), 1024, 65'536);
  const Sample drawn =
      draw_sample(model, {rows, computing.seed, evidence, cells_in(computing.memory), computing.sweeps});
  std::vector<std::size_t> places(rows);
  std::size_t cells = 1;
  for (const VariableId v : joint) {
    cells *= model.terms.levels(v);
    for (std::size_t row = 0; row < rows; ++row)
      places[row] = places[row] * model.terms.levels(v) + drawn.columns[v].at(row);
  }
  std::vector<double> shares(cells);
  for (const std::size_t place : places) shares[place] += 1 / static_cast<double>(rows);
  summary.joint_draws = rows;
  summary.notes.push_back(
      fmt::format("The joint distribution needs more than --memory, so it is that of {} draws. Its standard "
                  "errors are at most {:.2g}.",
                  grouped_digits(rows), 0.5 / std::sqrt(rows)));
  std::ranges::move(summarise_sample(model, drawn).warnings, std::back_inserter(summary.warnings));
  return shares;
}

}  // namespace

QuerySummary query(const ModelContent& content, const std::vector<Level>& evidence,
                   std::span<const VariableId> joint, bool most_probable, const Computing& computing) {
  const Distribution& model = content.model;
  check_joint(model, joint);
  Answer found = answer(model, {evidence, most_probable, cells_in(computing.memory), computing.seed, joint});
  QuerySummary summary{found, {}, name_evidence(evidence, model), {}, content.cautions};
  if (content.family && !content.family->fit.refined) summary.warnings.emplace_back(kPoorGenerator);
  if (!found.reliable) {
    summary.warnings.emplace_back(
        "the Gibbs chains did not mix, so these marginals may be far off; raise --memory or give more "
        "evidence");
  }
  if (!joint.empty()) {
    std::vector<double> probabilities = std::move(found.exact_joint);
    if (probabilities.empty()) probabilities = sampled_joint(model, evidence, joint, computing, summary);
    summary.joint = cells_of(model.variables, joint);
    summary.joint.columns.push_back({"probability", std::move(probabilities)});
  }
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    const auto& levels = model.variables[v].levels;
    if (levels.empty()) continue;
    auto& marginal = summary.marginals.emplace_back();
    marginal.variable = model.variables[v].name;
    for (std::size_t l = 0; l < levels.size(); ++l)
      marginal.probabilities.emplace_back(levels[l], found.marginals[v][l]);
    if (most_probable) marginal.most_probable = levels[found.state[v]];
  }
  return summary;
}

QuerySummary query(const Model& model, const Query& question, const Computing& computing, Session& session) {
  const ActiveSession scope(session);
  const ModelContent& content = ModelContent::of(model);
  return query(content, evidence_of(content.model, question.given),
               variables_named(content.model, question.joint, "--joint"), question.most_probable, computing);
}

}  // namespace hopfit
