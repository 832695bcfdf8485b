#pragma once

#include <cstdint>
#include <vector>

#include "model/term_set.hpp"

namespace hopfit {

/// Parameters in baseline coding, each drawn from U(-strength, strength) in that coding or, if `sum_to_zero`,
/// as the non-baseline cells of the sum-to-zero tables: for two levels, the +-1 spin fields and couplings.
///
/// An interaction is then multiplied by sqrt(8 / d) if one of its variables is in d > 8 interactions.
/// Otherwise hubs and dense graphs would freeze, and their data would say nothing.
std::vector<double> random_parameters(const TermSet& terms, double strength, bool sum_to_zero,
                                      std::uint64_t seed);

}  // namespace hopfit
