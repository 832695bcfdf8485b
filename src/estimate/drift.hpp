#pragma once

#include <cstdint>
#include <span>

#include "data/weighting.hpp"
#include "model/term_set.hpp"

namespace hopfit {

inline constexpr double kCollapsedDrift = 0.15;

/// How far a model's one-variable margins move away from the data's.
struct Drift {
  double largest = 0;       ///< the change in one level's frequency
  VariableId variable = 0;  ///< where that is
  bool collapsed = false;   ///< some change is above kCollapsedDrift, and beyond noise
};

/// Starts 512 Gibbs chains at rows of the data, and runs 100 sweeps. Good local conditionals can merge into
/// a distribution that is nothing like the data, and then the chains walk away.
/// Of a large model it checks the patches that PatchModel chooses.
Drift measure_drift(const TermSet& terms, std::span<const double> parameters, const Dataset& data,
                    const Weighting& weighting, std::uint64_t seed);

}  // namespace hopfit
