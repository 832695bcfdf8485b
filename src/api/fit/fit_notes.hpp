#pragma once

#include <string>
#include <vector>

#include "api/fit/fit_context.hpp"
#include "estimate/merge.hpp"

namespace hopfit {

/// How the missing values are handled, if there are any.
void note_missing_values(const FitContext& context, std::vector<std::string>& notes);

/// Whatever made the fit differ from the textbook's, and whatever is not `ok`, with its cause and remedy.
void note_outcomes(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes);

}  // namespace hopfit
