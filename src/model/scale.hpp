#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/variable.hpp"

// The order of a variable's levels, and the scores that follow from it.
namespace hopfit {

/// The words of variables.csv's `scale` column, in the order of Scale.
inline constexpr std::string_view kScaleNames[] = {"nominal", "ordered", "ordinal-linear", "ordinal",
                                                   "numeric"};

/// Whether its edges are products of scores.
inline bool is_scored(const Variable& variable) { return variable.scale >= Scale::kLinear; }
inline bool has_quadratic(const Variable& variable) {
  return variable.scale == Scale::kQuadratic && variable.levels.size() > 2;
}
bool has_scores(std::span<const Variable> variables);
/// Whether any is not nominal.
bool declares_scales(std::span<const Variable> variables);

/// Each level's value if all are numbers, and otherwise nothing.
std::vector<double> level_values(const Variable& variable);
/// Its own scores, or else the ranks of levels that are all numbers, or else nothing.
/// Ranks keep a code like 99 from being the trend.
std::vector<double> linear_scores(const Variable& variable);
/// R's contr.poly(Q)[, 2] at these ranks, of which there are at least three.
std::vector<double> quadratic_scores(std::span<const double> ranks);

/// The standard deviation of levels that have these values and these shares, which sum to 1.
double deviation_of(std::span<const double> values, std::span<const double> shares);

/// Says that the levels are in order as they stand. Two levels need no order.
void declare_order(Variable& variable);

}  // namespace hopfit
