#pragma once

#include <span>
#include <vector>

#include "estimate/region_fit.hpp"
#include "estimate/region_likelihood.hpp"
#include "estimate/solve.hpp"

namespace hopfit {

/// The variances of a region's own parameters under survey weights w: the diagonal of H^-1 (M + P) H^-1,
/// where M sums w^2 s s' over the rows' scores s, and P is the prior's curvature. They replace
/// the solution's, whose information is H. With clusters, M is the design's variance of the sum of w s.
void sandwich_variances(RegionLikelihood& likelihood, const MarginalTable& table, GaussianPrior& prior,
                        Solution& solution);

/// The typical ratio of the errors by clusters to the ordinary ones, from their variances, in a byte: 16
/// times its base-2 logarithm, plus 64. It is 0 if there are none.
std::uint8_t encode_growth(std::span<const double> by_clusters, std::span<const double> ordinary);
/// The geometric mean of that ratio over the regions that have one, or NaN.
double typical_growth(std::span<const RegionOutcome> regions);

}  // namespace hopfit
