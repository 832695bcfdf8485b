#pragma once

#include "fit/fit_context.hpp"
#include "fit/fitted_model.hpp"

// Fits of models in which some variables have scores.
namespace hopfit {

/// As estimate_model(), whose checks of the options have made `context`.
/// `is_selected` says that the same data chose the terms.
/// Throws InputError for a method that cannot fit such a model.
FittedModel estimate_scored_model(const Problem& problem, const FitContext& context, bool is_always_tested,
                                  bool is_selected = false);

}  // namespace hopfit
