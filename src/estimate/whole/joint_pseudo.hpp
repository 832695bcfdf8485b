#pragma once

#include <functional>

#include "estimate/whole/whole_problem.hpp"

namespace hopfit {

/// Maximises the sum over variables of log p(x_v | its neighbours), with one value for each parameter.
/// Its curvature is not the estimates' precision, so it gives no standard errors.
Estimates fit_joint_pseudo(const WholeProblem& problem);

/// That fit's seconds, from one timed step of each kind. `lap` gives the seconds since its last call.
double forecast_joint_pseudo(const WholeProblem& problem, const std::function<double()>& lap);

}  // namespace hopfit
