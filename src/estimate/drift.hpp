#pragma once

#include <cstdint>
#include <span>

#include "data/weighting.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// How far a model's one-variable margins move away from the data's.
struct Drift {
  double largest = 0;       ///< the change in one level's frequency
  VariableId variable = 0;  ///< where that is
  bool collapsed = false;   ///< some change is above 0.15, and beyond the noise of the rows and the chains
};

/// Starts 512 Gibbs chains at rows of the data, and runs 100 sweeps. Good local conditionals can merge into
/// a distribution that is nothing like the data, and then the chains walk away.
///
/// Beyond 1,024 variables it checks patches of 512, with their borders held at the data's values. They
/// cover a sixteenth of the graph, between 1,024 and 16,384 variables.
Drift measure_drift(const TermSet& terms, std::span<const double> parameters, const Dataset& data,
                    const Weighting& weighting, std::uint64_t seed);

}  // namespace hopfit
