#include "region/region_survey.hpp"

#include <algorithm>

namespace hopfit {

RegionSurvey survey_regions(const RegionRules& rules) {
  RegionSurvey survey;
  survey.costs.resize(rules.graph.size());
  RegionChooser chooser(rules);
  for (VariableId v = 0; v < rules.graph.size(); ++v) {
    if (rules.terms.levels(v) < 2) continue;
    const Region& region = chooser.choose(v);
    survey.costs[v] = region.size.fit_cost() / (region.buffer.empty() ? region.size.interior : 1) +
                      counting_cost(rules.observations);
    survey.shrunk += region.shrunk ? 1 : 0;
    if (region.size.memory() <= survey.memory) continue;
    survey.memory = region.size.memory();
    survey.largest = v;
  }
  return survey;
}

double region_memory_bound(const RegionRules& rules) {
  std::size_t most = 0;  // a vertex alone is the one region that may pass the budget
  for (VariableId v = 0; v < rules.graph.size(); ++v) most = std::max(most, rules.terms.parameters_with(v));
  const auto alone = [&](std::size_t parameters) {
    return RegionSize{.parameters = static_cast<double>(parameters), .patterns = rules.observations}.memory();
  };
  return rules.budget.memory() + std::max(alone(most), alone(std::min(most, kMaxInformationSize)));
}

}  // namespace hopfit
