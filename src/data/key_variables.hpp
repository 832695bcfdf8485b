#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// Distinct variables whose planes together spell a key, in the order in which they came.
struct KeyVariables {
  std::vector<VariableId> variables;
  std::size_t planes = 0;

  bool has(VariableId v) const { return std::ranges::find(variables, v) != variables.end(); }
  /// What add() would add to `planes`.
  std::size_t further_planes(const TermSet& terms, std::span<const VariableId> more) const {
    std::size_t further = 0;
    for (const VariableId v : more) further += has(v) ? 0 : plane_count(terms.levels(v));
    return further;
  }
  void add(const TermSet& terms, std::span<const VariableId> more) {
    planes += further_planes(terms, more);
    for (const VariableId v : more) {
      if (!has(v)) variables.push_back(v);
    }
  }
};

}  // namespace hopfit
