#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/weighting.hpp"
#include "model/coding.hpp"

// Moments of a model's features in complete rows. A parameter's feature is the product of its levels'
// indicators, and its centred feature the product of those indicators less their frequencies.
namespace hopfit {

/// Each feature's sum over the rows, times their `weights` (padded like planes) unless those are null.
std::vector<double> feature_sums(const TermSet& terms, const Columns& rows, const double* weights);
/// Each feature's weighted mean. The columns are read a few at a time.
std::vector<double> feature_means(const TermSet& terms, const Dataset& data, const Weighting& weighting);

/// The centred features' variances, given the plain features' means.
std::vector<double> centred_variances(const TermSet& terms, const Frequencies& frequencies,
                                      std::span<const double> means);

/// The top eigenvalue of the covariance of the centred features, each times its `scale`,
/// in one block of rows.
double top_eigenvalue(const TermSet& terms, const Frequencies& frequencies, std::span<const double> scales,
                      const Columns& block);

}  // namespace hopfit
