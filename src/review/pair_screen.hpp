#pragma once

#include <array>
#include <vector>

#include "structure/search_data.hpp"

namespace hopfit {

struct ScreenedPair {
  std::array<VariableId, 2> ends;
  double evidence;  ///< minus the logarithm of a rough p-value
};

struct Screening {
  std::vector<bool> is_screened;    ///< by variable
  std::vector<ScreenedPair> pairs;  ///< of those, that have no required edge and show some sign of one
};

/// Looks for absent edges among the `tested` variables without refitting any.
///
/// Each variable's indicators are regressed linearly on its neighbours', and the statistic is n times the
/// summed squares of the canonical correlations of two variables' residuals. All follows from the counts of
/// pairs. Lines follow a logistic curve only away from 0 and 1, so a variable with a rare level or strong
/// neighbours is not screened. None is if the rows are weighted, or the variables so few that every pair can
/// be tested.
Screening screen_pairs(const SearchData& data, const std::vector<bool>& tested);

}  // namespace hopfit
