#pragma once

#include <memory>

#include "estimate/equations/equations.hpp"
#include "estimate/whole/whole_problem.hpp"
#include "scores/basis.hpp"

namespace hopfit {

/// The likelihood equations of a model with scores are those of its coefficients. The prior holds for the
/// terms of each variable whose region was fitted under it. Keeps references to the first two.
std::unique_ptr<Restriction> restriction_to(const WholeProblem& problem, const ScoreBasis& basis,
                                            std::span<const RegionOutcome> regions);

}  // namespace hopfit
