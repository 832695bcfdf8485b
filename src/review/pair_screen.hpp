#pragma once

#include <array>
#include <optional>
#include <vector>

#include "structure/search_data.hpp"

namespace hopfit {

struct ScreenedPair {
  std::array<VariableId, 2> ends;
  double evidence;  ///< minus the logarithm of a rough p-value
};

/// The pairs of `tested` variables that have no required edge and show some sign of one, the clearest first.
///
/// Each variable's indicators are regressed linearly on its neighbours', and the statistic is n times the
/// summed squares of the canonical correlations of two variables' residuals. All follows from the counts of
/// pairs, so nothing is refitted. Returns nothing for weighted rows, or where the matrices would be too
/// large.
std::optional<std::vector<ScreenedPair>> screen_pairs(const SearchData& data,
                                                      const std::vector<bool>& tested);

/// Writes the number of rows that each of `planes` has in common with `plane`.
void count_common_rows_with(const Word* plane, Planes planes, std::size_t words, float* counts);

}  // namespace hopfit
