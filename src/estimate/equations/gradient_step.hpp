#pragma once

#include <span>

#include "inference/sampling/gibbs_chains.hpp"
#include "model/coding.hpp"

// One step of refinement, in a whole model or a tile.
namespace hopfit {

inline constexpr int kSweepsPerStep = 5;

/// The log-likelihood's gradient: the features' `targets` less their means in a whole block of chains.
std::vector<double> gradient_at(const TermSet& terms, const GibbsChains& chains, std::vector<double> targets);

/// Turns a gradient into the change in the parameters. It is taken in centred features with these
/// `variances`.
void turn_into_step(const TermSet& terms, const Frequencies& frequencies, std::span<const double> variances,
                    double length, std::span<double> gradient);

}  // namespace hopfit
