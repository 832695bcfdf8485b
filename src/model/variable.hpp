#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>
#include "hopfit/variable.hpp"

namespace hopfit {

using VariableId = std::uint32_t;
using Level = std::uint16_t;

/// Stands for a missing value wherever levels are unpacked.
inline constexpr Level kMissingLevel = 0xFFFF;

/// Each variable's number of levels; one that was never observed counts as constant.
inline std::vector<std::uint32_t> level_counts(std::span<const Variable> variables) {
  std::vector<std::uint32_t> counts;
  counts.reserve(variables.size());
  for (const Variable& variable : variables) {
    counts.push_back(variable.levels.empty() ? 1 : static_cast<std::uint32_t>(variable.levels.size()));
  }
  return counts;
}

inline std::vector<std::string> names_of(std::span<const Variable> variables) {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const Variable& variable : variables) names.push_back(variable.name);
  return names;
}

/// Calls visit(v, the name of its level) for each of `scope` in turn, at one cell of their full table, in
/// which the last changes fastest.
template <class Visit>
void for_each_level_in_cell(std::span<const Variable> variables, std::span<const VariableId> scope,
                            std::size_t cell, const Visit& visit) {
  std::size_t stride = 1;
  for (const VariableId v : scope) stride *= variables[v].levels.size();
  for (const VariableId v : scope) {
    const std::vector<std::string>& levels = variables[v].levels;
    stride /= levels.size();
    visit(v, levels[cell / stride % levels.size()]);
  }
}

}  // namespace hopfit
