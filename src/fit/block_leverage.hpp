#pragma once

#include "estimate/merge.hpp"

namespace hopfit {

/// Widens the errors by blocks of a series as leaving each block out would, by 1 / (1 - h).
///
/// A fit follows its own rows, so their scores understate the noise. With k parameters in a variable's
/// conditional distribution, and errors that grew by g, the rows are worth N / g^2 and h is k g^2 / N.
/// Declared clusters keep the textbook formula. Returns the typical factor.
double allow_for_leverage(const TermSet& terms, double observations, Estimates& estimates);

}  // namespace hopfit
