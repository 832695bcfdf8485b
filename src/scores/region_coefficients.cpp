#include "scores/region_coefficients.hpp"

#include <algorithm>

#include "estimate/region_likelihood.hpp"
#include "estimate/whole/submodel.hpp"
#include "scores/mapped_objective.hpp"

namespace hopfit {
namespace {

std::vector<std::size_t> coefficients_in(const ScoreBasis& basis, const Region& region) {
  std::vector<std::size_t> coefficients;
  for (const TermId t : region.terms) {
    for (std::size_t j = basis.offset(t); j < basis.offset(t + 1); ++j) coefficients.push_back(j);
  }
  std::ranges::sort(coefficients);
  return coefficients;
}

std::size_t place_among(std::span<const std::size_t> ascending, std::size_t coefficient) {
  return std::ranges::lower_bound(ascending, coefficient) - ascending.begin();
}

CoefficientFit only_at(const CoefficientFit& whole, const std::vector<std::size_t>& places) {
  CoefficientFit fit = whole;
  fit.values.clear();
  fit.statuses.clear();
  for (const std::size_t place : places) {
    fit.values.push_back(whole.values[place]);
    fit.statuses.push_back(whole.statuses[place]);
  }
  if (whole.inverse_information.size() > 0)
    fit.inverse_information = whole.inverse_information(places, places);
  return fit;
}

}  // namespace

CoefficientFit fit_region_coefficients(const ScoreBasis& basis, const Region& region, const Columns& columns,
                                       const Weighting& weighting, const EstimatorOptions& options,
                                       std::span<const std::size_t> wanted, double& observations) {
  const Submodel piece(basis.terms, with_neighbours(basis.graph, region.interior), region.interior);
  const RegionPlan plan(piece.shape);
  const Columns own = columns.select(piece.members);
  MarginalTable table;
  Tabulator().tabulate(plan.terms(), plan.graph, plan.model.interior, {&own[0], own.size()}, weighting,
                       table);
  observations = table.observations;
  RegionLikelihood likelihood;
  likelihood.assign(plan, table);
  likelihood.choose(table.counts);

  const std::vector<std::size_t> coefficients = coefficients_in(basis, region);
  LinearMap map{{}, coefficients.size()};
  for (std::size_t j = 0; j < plan.first_parameter(); ++j) map.rows.end_list();
  for (const std::size_t j : piece.parameters(basis.terms, plan)) {
    for (const auto& [column, value] : basis.to_parameters.rows[j])
      map.rows.add({place_among(coefficients, column), value});
    map.rows.end_list();
  }
  MainEffects mains(coefficients.size());
  for (const VariableId v : region.interior)
    mains.add(place_among(coefficients, basis.main_effect(v)), observed_margin({&columns[v], 1}, weighting));
  MappedObjective objective(likelihood, map, std::vector(coefficients.size(), 1 / weighting.total()));
  CoefficientPrior prior(basis, coefficients, options);
  std::vector<std::size_t> places;
  for (const std::size_t j : wanted) places.push_back(place_among(coefficients, j));
  return only_at(solve_coefficients(objective, mains, prior, {options, false, false, table.counts.total()}),
                 places);
}

}  // namespace hopfit
