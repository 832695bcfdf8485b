#pragma once

#include "inference/conditional/conditional_kernels.hpp"

namespace hopfit {

/// Whether the kernels' products could underflow in a state that matters. They scale each factor by its own
/// largest cell, and a covariate's far value makes two factors huge in opposite directions.
bool needs_logarithms(const ConditionalPlan& plan, const double* parameters);

/// run_pass() in logarithms, one pattern at a time. It takes no tape.
double run_logarithmic_pass(const ConditionalPass& pass);

}  // namespace hopfit
