#pragma once

#include <span>

#include "estimate/whole/conditional_sum.hpp"

namespace hopfit {

/// Adds each gap in the rows: a connected set of missing values. Given the observed values a row's gaps are
/// independent, so the E step of EM costs only as much as the gaps are large.
void add_gaps(const TermSet& terms, std::span<const ImpossibleCells> impossible,
              std::span<const Column> columns, const Weighting& weighting, ConditionalSum& sum);

}  // namespace hopfit
