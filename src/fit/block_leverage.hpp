#pragma once

#include "data/weighting.hpp"
#include "estimate/merge.hpp"

namespace hopfit {

class ScoreBasis;

/// Widens the errors by blocks of a series as leaving each block out would, by 1 / (1 - h).
///
/// A fit follows its own rows, so their scores understate the noise. With k parameters in a variable's
/// conditional distribution, and errors that grew by g, the rows are worth N / g^2 and h is k g^2 / N.
/// Blocks of L rows also miss the covariance across their ends. If it falls geometrically, that is a share
/// (g^2 - 1 / g^2) / (4 L) of an error, which is put back.
/// Declared clusters keep the textbook formula. Returns the typical factor.
double allow_for_leverage(const TermSet& terms, const Weighting& weighting, Estimates& estimates);
/// The same for a model with scores, whose leverage is that of its coefficients.
double allow_for_leverage(std::span<const Variable> variables, const ScoreBasis& basis,
                          const Weighting& weighting, Estimates& estimates, Estimates& coefficients);

}  // namespace hopfit
