#include "scores/conditionals.hpp"

#include <numeric>

#include "estimate/whole/submodel.hpp"

namespace hopfit {
namespace {

Conditional conditional_of(const ScoreBasis& basis, const UnpackedRows& rows, VariableId v) {
  std::vector<std::size_t> interactions;
  std::vector<Feature> features;
  for (const TermId t : basis.terms.containing(v)) {
    for (std::size_t j = basis.offset(t); basis.terms[t].size() > 1 && j < basis.offset(t + 1); ++j) {
      interactions.push_back(j);
      features.push_back(basis.feature(j));
    }
  }
  std::vector<std::size_t> coefficients(basis.terms.levels(v) - 1);
  std::iota(coefficients.begin(), coefficients.end(), basis.main_effect(v));
  std::vector<Feature> ordered;
  for (const std::size_t j : quickest_order(features, v)) {
    coefficients.push_back(interactions[j]);
    ordered.push_back(features[j]);
  }
  return {v, std::move(coefficients), {rows, v, std::move(ordered), VertexLikelihood::Gaps::kDropRow}};
}

}  // namespace

std::vector<Conditional> conditionals_of(const ScoreBasis& basis, const UnpackedRows& rows) {
  std::vector<Conditional> conditionals;
  for (const VariableId v : varying_variables(basis.terms))
    conditionals.push_back(conditional_of(basis, rows, v));
  return conditionals;
}

}  // namespace hopfit
