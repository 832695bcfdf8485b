#pragma once

#include "region/region_chooser.hpp"
#include "scores/coefficient_solve.hpp"

namespace hopfit {

/// Maximises the likelihood of a region's interior given its buffer, and returns what it says of the `wanted`
/// coefficients, whose terms must touch the interior. `observations` is set to those that it used.
CoefficientFit fit_region_coefficients(const ScoreBasis& basis, const Region& region, const Columns& columns,
                                       const Weighting& weighting, const EstimatorOptions& options,
                                       std::span<const std::size_t> wanted, double& observations);

}  // namespace hopfit
