#include "estimate/whole/whole_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/missing.hpp"
#include "estimate/whole/submodel.hpp"

namespace hopfit {

std::vector<Column> LentProblem::columns_of(std::span<const VariableId> variables) const {
  std::vector<Column> chosen;
  for (const VariableId v : variables) chosen.emplace_back((*columns)[v]).has_missing = (*has_missing)[v];
  return chosen;
}

std::vector<std::uint32_t> LentProblem::degrees_of(std::span<const VariableId> variables) const {
  std::vector<std::uint32_t> degrees(variables.size());
  std::ranges::transform(variables, degrees.begin(),
                         [&](VariableId v) { return static_cast<std::uint32_t>(graph->degree(v)); });
  return degrees;
}

GaussianPrior WholeProblem::prior(const Frequencies& uniform) const {
  std::vector<VariableId> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  GaussianPrior prior;
  prior.assign(terms, uniform, 0, options.ridge, lent().degrees_of(all), options.main_ridge);
  return prior;
}

Estimates WholeProblem::blank_estimates() const {
  const std::size_t size = terms.parameter_count();
  Estimates estimates{std::vector<double>(size), std::vector<double>(size, NAN),
                      std::vector(size, Status::kOk), std::vector<RegionOutcome>(graph.size())};
  mark_unobserved(terms, data, weighting, estimates.statuses, columns);
  return estimates;
}

void WholeProblem::record_outcome(PriorUse prior, int iterations, Estimates& estimates) const {
  const RegionOutcome outcome{.interior = static_cast<std::uint32_t>(graph.size()),
                              .observations = weighting.observations,
                              .iterations = static_cast<std::uint32_t>(iterations),
                              .status = std::ranges::max(estimates.statuses),
                              .prior = prior};
  for (const VariableId v : varying_variables(terms)) estimates.regions[v] = outcome;
}

}  // namespace hopfit
