#include "estimate/whole/extended_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "estimate/equations/feature_moments.hpp"
#include "inference/exact_inference.hpp"

namespace hopfit {
namespace {

double log_z_of(const Distribution& model) {
  const Factors factors = to_factors(model);
  const ExactInference exact(factors, kMostTreeCells);  // the fit has already held one
  return exact.fits() ? exact.log_z() : NAN;
}

double count_all_cells(const TermSet& terms) {
  return std::accumulate(terms.levels().begin(), terms.levels().end(), 1.0, std::multiplies());
}

}  // namespace

Distribution extended_model(const TermSet& terms, std::span<const ImpossibleCells> zeros,
                            const Supremum& supremum) {
  std::map<std::vector<VariableId>, std::vector<std::size_t>> merged;
  for (const auto sets : {zeros, std::span(supremum.empty)}) {
    for (const ImpossibleCells& set : sets)
      std::ranges::copy(set.cells, std::back_inserter(merged[set.variables]));
  }
  Distribution model{{}, terms, supremum.parameters, {}, {}};
  model.parameters.resize(terms.parameter_count());
  for (auto& [variables, cells] : merged) model.impossible.push_back({variables, std::move(cells)});
  return model;
}

double count_possible_cells(const TermSet& terms, std::span<const ImpossibleCells> zeros) {
  return count_fitted_cells(terms, zeros, {});
}

// Far along the direction of recession, each cell with a positive fit weighs 1 and the others nothing.
double count_fitted_cells(const TermSet& terms, std::span<const ImpossibleCells> zeros,
                          const Supremum& supremum) {
  const double all = count_all_cells(terms);
  if (std::isinf(all) || (zeros.empty() && supremum.is_attained)) return all;
  Distribution model = extended_model(terms, zeros, supremum);
  const auto count = [&](double distance) {
    std::ranges::fill(model.parameters, 0);
    std::ranges::transform(supremum.recession, model.parameters.begin(),
                           [&](double step) { return distance * step; });
    return std::round(std::exp(log_z_of(model) - distance * supremum.recession_level));
  };
  const double far = count(3);
  return supremum.recession.empty() || std::abs(count(2) / far - 1) < 1e-6 ? far : NAN;
}

double log_likelihood_of(const Distribution& model, const Columns& rows, const Weighting& weighting) {
  const double* weights = weighting.weights_from(0);
  const std::vector<double> sums = feature_sums(model.terms, rows, weights);
  const double total =
      weights == nullptr ? weighting.observations : std::accumulate(weights, weights + rows.rows(), 0.0);
  return static_cast<double>(std::inner_product(sums.begin(), sums.end(), model.parameters.begin(), 0.0L) -
                             total * log_z_of(model));
}

}  // namespace hopfit
