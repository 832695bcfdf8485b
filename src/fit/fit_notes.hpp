#pragma once

#include <string>
#include <vector>

#include "estimate/merge.hpp"
#include "fit/fit_context.hpp"

namespace hopfit {

/// What holds the estimates that the data do not determine.
inline const char* prior_name(bool has_ridge) { return has_ridge ? "the --ridge prior" : "a weak prior"; }

/// How the missing values are handled, if there are any.
void note_missing_values(const FitContext& context, std::vector<std::string>& notes);

/// Says why --refine refined only so many variables.
void note_unrefined(const FitContext& context, std::size_t refined, std::vector<std::string>& notes);

/// Whatever made the fit differ from the textbook's, and whatever is not `ok`, with its cause and remedy.
void note_outcomes(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes);

}  // namespace hopfit
