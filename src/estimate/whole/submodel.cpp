#include "estimate/whole/submodel.hpp"

#include <algorithm>

namespace hopfit {
namespace {

void keep_distinct(std::vector<std::uint32_t>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Submodel::Submodel(const TermSet& terms, std::vector<VariableId> variables, std::span<const VariableId> free)
    : members(std::move(variables)) {
  for (const VariableId v : members) shape.levels.push_back(terms.levels(v));
  shape.roles.assign(members.size(), Role::kBuffer);
  const auto is_member = [&](VariableId v) { return holds(v); };
  std::vector<TermId> within;
  for (const VariableId v : free) {
    shape.roles[place(v)] = Role::kOwner;
    std::ranges::copy_if(terms.containing(v), std::back_inserter(within),
                         [&](TermId t) { return std::ranges::all_of(terms[t], is_member); });
  }
  keep_distinct(within);
  for (const TermId t : within) {
    for (const VariableId v : terms[t]) shape.terms.add(place(v));
    shape.terms.end_list();
  }
}

VariableId Submodel::place(VariableId v) const {
  return static_cast<VariableId>(std::ranges::lower_bound(members, v) - members.begin());
}

std::vector<ImpossibleCells> Submodel::renumbered(std::span<const ImpossibleCells> impossible) const {
  std::vector<ImpossibleCells> within;
  for (const ImpossibleCells& set : impossible) {
    if (!std::ranges::all_of(set.variables, [&](VariableId v) { return holds(v); })) continue;
    for (VariableId& v : within.emplace_back(set).variables) v = place(v);
  }
  return within;
}

std::vector<std::size_t> Submodel::parameters(const TermSet& terms, const RegionPlan& plan) const {
  std::vector<std::size_t> indices;
  std::vector<VariableId> variables;
  for (TermId local = plan.first_term(); local < plan.terms().size(); ++local) {
    variables.clear();
    for (const VariableId v : plan.terms()[local]) variables.push_back(members[v]);
    const TermId term = terms.find(variables);
    for (std::size_t j = terms.offset(term); j < terms.offset(term + 1); ++j) indices.push_back(j);
  }
  return indices;
}

std::vector<VariableId> varying_variables(const TermSet& terms) {
  std::vector<VariableId> variables;
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    if (terms.levels(v) > 1) variables.push_back(v);
  }
  return variables;
}

std::vector<VariableId> with_neighbours(const Graph& graph, std::span<const VariableId> variables) {
  std::vector<VariableId> all(variables.begin(), variables.end());
  for (const VariableId v : variables) std::ranges::copy(graph.neighbours(v), std::back_inserter(all));
  keep_distinct(all);
  return all;
}

}  // namespace hopfit
