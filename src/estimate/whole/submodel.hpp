#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "estimate/region_plan.hpp"

namespace hopfit {

/// Some of a model's variables as a region, and the way back to the model's numbering.
struct Submodel {
  /// The interior is `free`, and the other members are the buffer. Both lists are ascending. The terms are
  /// those that touch the interior and lie within the members.
  Submodel(const TermSet& terms, std::vector<VariableId> variables, std::span<const VariableId> free);

  bool holds(VariableId v) const { return std::ranges::binary_search(members, v); }
  VariableId place(VariableId v) const;
  /// The sets that lie within the members, in the region's numbering.
  std::vector<ImpossibleCells> renumbered(std::span<const ImpossibleCells> impossible) const;
  /// The model's index of each parameter of `plan` that touches the interior.
  std::vector<std::size_t> parameters(const TermSet& terms, const RegionPlan& plan) const;

  std::vector<VariableId> members;
  RegionShape shape;
};

/// All but the constant ones.
std::vector<VariableId> varying_variables(const TermSet& terms);

/// The variables and their neighbours, ascending.
std::vector<VariableId> with_neighbours(const Graph& graph, std::span<const VariableId> variables);

}  // namespace hopfit
