#pragma once

#include "fit/fit_context.hpp"

namespace hopfit {

/// The bytes that the master adds to hold and merge the estimates, whatever the regions are.
double merging_memory(const FitContext& context);

/// Throws InputError, with the cause and a remedy, if the fit cannot be done in this process's memory.
void check_fit_memory(const FitContext& context, int threads);

}  // namespace hopfit
