#pragma once

#include <span>
#include <vector>

#include "data/weighting.hpp"
#include "model/coding.hpp"

namespace hopfit {

/// The weighted counts of the full table of `columns`, last column fastest, over the rows that have them all.
std::vector<double> observed_margin(std::span<const Column> columns, const Weighting& weighting);

/// What one pass over the data tells of each variable.
struct ColumnSummary {
  Frequencies frequencies;  ///< among its observed values; uniform if there are none
  std::vector<bool> has_missing;
  double mean_missing = 0, most_missing = 0;  ///< the share of a variable's values
};

ColumnSummary summarise_columns(const Dataset& data, const Weighting& weighting);

}  // namespace hopfit
