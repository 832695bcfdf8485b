#include "inference/conditional/conditional_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "model/coding.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

// What is left of a term after dropping its interior, or its buffer, variables.
TermId part_of_term(const TermSet& terms, TermId term, const std::vector<bool>& interior,
                    bool keep_interior) {
  const auto variables = terms[term];
  for (std::size_t position = variables.size(); position-- > 0;) {
    if (interior[variables[position]] != keep_interior) term = terms.without(term, position);
  }
  return term;
}

ConditionalPlan::Factor constant_factor(const TermSet& terms, TermId term, std::uint32_t constant) {
  ConditionalPlan::Factor factor;
  factor.term = term;
  std::vector<std::size_t> parameters;
  cell_parameters(terms, term, parameters);
  for (std::uint32_t cell = 0; cell < parameters.size(); ++cell) {
    if (parameters[cell] >= terms.offset(term) && parameters[cell] < terms.offset(term + 1)) {
      factor.feature_cells.push_back(cell);
    }
  }
  factor.covariates = {constant};
  factor.group_ends = {1};
  return factor;
}

// Splits a parameter's index within its term into a feature and a covariate within the group.
std::pair<std::size_t, std::size_t> split_parameter(const TermSet& terms, TermId term,
                                                    const std::vector<bool>& interior, std::size_t index) {
  std::array<Level, kMaxTermSize> levels{};
  terms.parameter_levels(term, index, levels);
  std::pair<std::size_t, std::size_t> parts;
  for (std::size_t i = 0; i < terms[term].size(); ++i) {
    std::size_t& part = interior[terms[term][i]] ? parts.first : parts.second;
    part = part * (terms.levels(terms[term][i]) - 1) + levels[i] - 1;
  }
  return parts;
}

// Compares a mask for each parameter with a look-up for each group and two transpositions.
bool looking_up_pays(const ConditionalPlan::Factor& factor) {
  return factor.covariates.size() < UINT16_MAX &&
         factor.parameters.size() > whole_octets(factor.features()) * (3 * factor.group_ends.size() / 2 + 6);
}

}  // namespace

ConditionalPlan::ConditionalPlan(const TermSet& terms, const std::vector<bool>& interior,
                                 std::span<const ImpossibleCells> ruled_out) {
  while (part_of_term(terms, first_term, interior, true) == kNoTerm) ++first_term;
  first_parameter = terms.offset(first_term);
  parameter_count = terms.parameter_count() - first_parameter;

  Ragged<VariableId> scopes;
  std::vector<std::uint32_t> factor_of(terms.size());
  for (TermId t = first_term; t < terms.size(); ++t) {
    if (part_of_term(terms, t, interior, false) != kNoTerm) continue;
    factor_of[t] = static_cast<std::uint32_t>(factors.size());
    factors.push_back(constant_factor(terms, t, static_cast<std::uint32_t>(first_parameter)));
    scopes.push_back(terms[t]);
  }

  std::vector<std::size_t> first_covariate(terms.size());
  for (TermId t = first_term; t < terms.size(); ++t) {
    const TermId outside = part_of_term(terms, t, interior, false);
    if (outside == kNoTerm) continue;
    factor_of[t] = factor_of[part_of_term(terms, t, interior, true)];
    Factor& factor = factors[factor_of[t]];
    first_covariate[t] = factor.covariates.size();
    for (std::size_t c = terms.offset(outside); c < terms.offset(outside + 1); ++c)
      factor.covariates.push_back(c);
    factor.group_ends.push_back(factor.covariates.size());
  }

  for (Factor& factor : factors) {
    factor.parameters.resize(factor.features() * factor.covariates.size());
    factor.first_feature = std::exchange(feature_count, feature_count + factor.features());
    factor.first_group = std::exchange(group_count, group_count + factor.group_ends.size());
    factor.is_looked_up = looking_up_pays(factor);
    if (factor.is_looked_up)
      factor.first_in_table = std::exchange(table_size, table_size + factor.table_size());
    if (terms[factor.term].size() > 1) continue;
    factor.first_level = std::exchange(level_count, level_count + factor.features() + 1);
  }
  for (TermId t = first_term; t < terms.size(); ++t) {
    Factor& factor = factors[factor_of[t]];
    for (std::size_t index = 0; index < terms.parameter_count(t); ++index) {
      const auto [feature, covariate] = split_parameter(terms, t, interior, index);
      factor.parameters[feature * factor.covariates.size() + first_covariate[t] + covariate] =
          terms.offset(t) + index - first_parameter;
    }
  }

  for (const ImpossibleCells& set : ruled_out) {
    scopes.push_back(set.variables);
    impossible.push_back(set.cells);
  }
  tree = JunctionTree(terms.levels(), scopes, eliminate(terms.levels(), scopes, HUGE_VAL));
  const auto varies = [&](const JunctionTree::Input& input) {
    return !input.is_factor || (input.source < factors.size() && !factors[input.source].is_fixed());
  };
  for (const JunctionTree::Node& node : tree.nodes) {
    cells += node.cells();
    const auto inputs = std::span(tree.inputs).subspan(node.first_input, node.end_input - node.first_input);
    const std::size_t fixed = std::ranges::partition(inputs, varies).size();
    varying_inputs.push_back(inputs.size() - fixed);
    has_fixed_inputs |= fixed > 0;
  }
  covariates = tree.slot_count;
}

}  // namespace hopfit
