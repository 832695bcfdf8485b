#pragma once

#include <span>
#include <vector>

namespace hopfit {

/// A variable's different values, with any that lies over `fence` spreads from their median moved in to that
/// distance. A spread is R's mad(). The default leaves evenly spaced values as they are.
std::vector<double> winsorised(std::span<const double> values, double fence = 3);

}  // namespace hopfit
