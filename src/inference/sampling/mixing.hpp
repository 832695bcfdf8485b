#pragma once

#include "inference/sampling/sampler.hpp"

namespace hopfit {

/// How long Gibbs chains take to forget where they were.
struct Mixing {
  bool mixed = true;       ///< false if they still remembered at the longest lag that was affordable
  int lag = 0;             ///< in sweeps
  double correlation = 0;  ///< between states that far apart, pooled over the variables
  VariableId slowest = 0;  ///< the variable that remembered most

  /// Sweeps for a fresh draw.
  /// One lag leaves under a fifth of the slowest variable's memory, so six leave under 1e-4.
  int sweeps() const { return (mixed ? 6 : 2) * lag; }
};

/// A bound, in standard errors, that the largest of `count` normal deviations seldom passes.
double largest_chance_deviation(std::size_t count);

/// Starts a whole block of chains, and doubles the lag t until their states after t and 2t sweeps are
/// uncorrelated and have the same margins.
Mixing measure_mixing(const Sampler& sampler, GibbsChains chains);

}  // namespace hopfit
