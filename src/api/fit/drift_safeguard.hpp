#pragma once

#include <string>
#include <vector>

#include "api/fit/fit_context.hpp"
#include "api/run_record.hpp"
#include "estimate/merge.hpp"

namespace hopfit {

/// Whether the options ask for the drift check.
bool checks_drift(const EstimatorOptions& options);

/// The third safeguard: checks the merged model for drift, and refines its parameters if it has collapsed or
/// the options say so. Adds what it found and did to run.json's `record` and to the summary's `notes`.
void guard_against_drift(const FitContext& context, Estimates& estimates, RunRecord& record,
                         std::vector<std::string>& notes);

}  // namespace hopfit
