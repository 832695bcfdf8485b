#pragma once

#include <span>
#include <vector>

#include "estimate/region_likelihood.hpp"
#include "estimate/solve.hpp"

namespace hopfit {

/// The variances of a region's own parameters under survey weights w: the diagonal of H^-1 (M + P) H^-1,
/// where M sums w^2 s s' over the rows' scores s, and P is the prior's curvature. They replace
/// the solution's, whose information is H.
void sandwich_variances(RegionLikelihood& likelihood, const MarginalTable& table, GaussianPrior& prior,
                        Solution& solution);

}  // namespace hopfit
