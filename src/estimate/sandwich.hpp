#pragma once

#include <span>
#include <vector>

#include "estimate/region_likelihood.hpp"

namespace hopfit {

/// The variances of a region's own parameters under survey weights w: the diagonal of H^-1 (M + P) H^-1,
/// where M sums w^2 s s' over the rows' scores s, and P is the prior's curvature. H must be factored.
void sandwich_variances(RegionLikelihood& likelihood, const MarginalTable& table,
                        std::span<const double> parameters, std::vector<double>& variances);

}  // namespace hopfit
