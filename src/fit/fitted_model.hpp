#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/problem.hpp"
#include "api/resumable_output.hpp"
#include "estimate/region_fit.hpp"
#include "fit/run_record.hpp"
#include "hopfit/fit.hpp"

// The steps of fit(), for the drivers that get their data and terms in other ways.
namespace hopfit {

struct FittedModel {
  Distribution model;
  std::vector<RegionOutcome> regions;  ///< by variable
  FitSummary summary;
  RunRecord record;
};

/// The default method's estimates are tested and mended, and a named one's only if `is_always_tested`.
FittedModel estimate_model(Problem problem, const EstimatorOptions& options, Ship ship, Session& session,
                           bool is_always_tested = false);

/// Everything in the options that can change the estimates, for a checkpoint to compare.
std::map<std::string, std::string> identity_of(const EstimatorOptions& options);

/// Writes the model folder's files, and puts it in place. `seconds` is an object of timings, to which the
/// writing's own is added.
void save_fitted_model(const FittedModel& fitted, const Json& settings, const Session& session, Json seconds,
                       ResumableOutput& output);

Parameter describe_parameter(const Distribution& model, TermId term, std::size_t parameter);

}  // namespace hopfit
