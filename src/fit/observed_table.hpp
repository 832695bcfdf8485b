#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/weighting.hpp"

namespace hopfit {

/// The rows as cells of the full table, which is never formed.
struct ObservedTable {
  /// Leaves out the rows that are set in the plane `skipped`, unless that is empty.
  ObservedTable(std::span<const Variable> variables, const Columns& columns, const Weighting& weighting,
                std::span<const Word> skipped = {});

  std::vector<double> counts;  ///< of the cells that have observations
  std::size_t listed = 0;      ///< the cells that have a row, even with a count of zero
  /// Equal for the same observations, in any order of rows, columns and levels, as rows or as counts.
  std::string fingerprint;
};

}  // namespace hopfit
