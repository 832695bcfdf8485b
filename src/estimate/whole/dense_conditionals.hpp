#pragma once

#include "estimate/solve.hpp"
#include "estimate/whole/whole_problem.hpp"

// The joint pseudo-likelihood by the kernel in dense/, which works on every pair whether it is a term or not.
namespace hopfit {

/// Whether the model is pairwise, with enough of the pairs, and too large for Newton's method; and no value
/// is missing.
bool suits_dense_kernel(const WholeProblem& problem);

/// Maximises it, under `prior` unless that is null, and sets `parameters`.
Climb climb_dense_conditionals(const WholeProblem& problem, const GaussianPrior* prior, const StopRule& stop,
                               std::vector<double>& parameters);

}  // namespace hopfit
