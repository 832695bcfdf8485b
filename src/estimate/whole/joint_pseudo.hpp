#pragma once

#include "estimate/whole/whole_problem.hpp"

namespace hopfit {

/// Maximises the sum over variables of log p(x_v | its neighbours), with one value for each parameter.
/// Its curvature is not the estimates' precision, so it gives no standard errors.
Estimates fit_joint_pseudo(const WholeProblem& problem);

}  // namespace hopfit
