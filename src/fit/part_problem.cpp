#include "fit/part_problem.hpp"

#include <algorithm>

namespace hopfit {
namespace {

Dataset some_variables(const Dataset& data, std::span<const VariableId> chosen) {
  Dataset part{{}, data.rows, data.weights, std::make_shared<SelectedColumns>(data.source, chosen)};
  for (const VariableId v : chosen) part.variables.push_back(data.variables[v]);
  return part;
}

EstimatorOptions with_missing_decided(const FitContext& whole) {
  EstimatorOptions options = whole.options;
  options.missing = whole.uses_em ? Missing::kEm : Missing::kAvailable;
  return options;
}

}  // namespace

PartProblem::PartProblem(const FitContext& whole, const std::vector<bool>& chosen)
    : whole_terms_(whole.terms),
      part_(whole.terms, chosen),
      data_(some_variables(whole.data, part_.variables)),
      context_(data_, part_.terms, with_missing_decided(whole), whole.ship) {}

// Calls visit(its index in the part, its index in the whole).
template <class Visit>
void PartProblem::for_each_parameter(const Visit& visit) const {
  for (TermId t = 0; t < part_.terms.size(); ++t) {
    for (std::size_t j = 0; j < part_.terms.parameter_count(t); ++j)
      visit(part_.terms.offset(t) + j, whole_terms_.offset(part_.origins[t]) + j);
  }
}

Estimates PartProblem::take(const Estimates& whole) const {
  Estimates own;
  for_each_parameter([&](std::size_t, std::size_t j) {
    own.parameters.push_back(whole.parameters[j]);
    own.std_errors.push_back(whole.std_errors[j]);
    own.statuses.push_back(whole.statuses[j]);
  });
  for (const VariableId v : part_.variables) own.regions.push_back(whole.regions[v]);
  return own;
}

void PartProblem::put(const Estimates& own, Estimates& whole) const {
  whole.parameters.resize(whole_terms_.parameter_count());
  whole.std_errors.resize(whole.parameters.size());
  whole.statuses.resize(whole.parameters.size());
  whole.regions.resize(whole_terms_.variable_count());
  for_each_parameter([&](std::size_t i, std::size_t j) {
    whole.parameters[j] = own.parameters[i];
    whole.std_errors[j] = own.std_errors[i];
    whole.statuses[j] = own.statuses[i];
  });
  for (std::size_t v = 0; v < own.regions.size(); ++v) whole.regions[part_.variables[v]] = own.regions[v];
  whole.em_rounds = std::max(whole.em_rounds, own.em_rounds);
  whole.em_noise = std::max(whole.em_noise, own.em_noise);
}

}  // namespace hopfit
