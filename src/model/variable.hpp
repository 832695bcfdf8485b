#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hopfit {

using VariableId = std::uint32_t;
using Level = std::uint16_t;

/// Stands for a missing value wherever levels are unpacked.
inline constexpr Level kMissingLevel = 0xFFFF;

/// A categorical variable. Its first level is the baseline. With fewer than two levels it has no parameter.
struct Variable {
  std::string name;
  std::vector<std::string> levels;

  bool operator==(const Variable&) const = default;
};

/// Each variable's number of levels; one that was never observed counts as constant.
inline std::vector<std::uint32_t> level_counts(std::span<const Variable> variables) {
  std::vector<std::uint32_t> counts;
  counts.reserve(variables.size());
  for (const Variable& variable : variables) {
    counts.push_back(variable.levels.empty() ? 1 : static_cast<std::uint32_t>(variable.levels.size()));
  }
  return counts;
}

}  // namespace hopfit
