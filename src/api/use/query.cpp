#include "inference/query.hpp"

#include "api/saved_model.hpp"
#include "api/use/load_evidence.hpp"

namespace hopfit {

QuerySummary query(const QueryOptions& options) {
  std::vector<std::string> notes;
  const Distribution model = load_model(options.use.model, notes);
  const std::vector<Level> evidence = load_evidence(options.evidence, model);
  const Answer found = answer(model, {.evidence = evidence,
                                      .most_probable = options.most_probable,
                                      .max_cells = cells_in(options.use.memory),
                                      .seed = options.use.seed});
  QuerySummary summary{found, {}, name_evidence(evidence, model), std::move(notes)};
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    const auto& levels = model.variables[v].levels;
    if (levels.empty()) continue;
    auto& marginal = summary.marginals.emplace_back();
    marginal.variable = model.variables[v].name;
    for (std::size_t l = 0; l < levels.size(); ++l)
      marginal.probabilities.emplace_back(levels[l], found.marginals[v][l]);
    if (options.most_probable) marginal.most_probable = levels[found.state[v]];
  }
  return summary;
}

}  // namespace hopfit
