#pragma once

#include <map>
#include <string>
#include <vector>

#include <functional>
#include "estimate/region_fit.hpp"
#include "fit/run_record.hpp"
#include "hopfit/fit.hpp"
#include "input/problem.hpp"

// The steps of fit(), for the drivers that get their data and terms in other ways.
namespace hopfit {

struct Estimates;
struct FitContext;

struct FittedModel {
  Distribution model;
  std::vector<RegionOutcome> regions;  ///< by variable
  FitSummary summary;
  RunRecord record;
  Frame coefficients{};  ///< of a model with scores
};

/// The default method's estimates are tested and mended, and a named one's only if `is_always_tested`.
FittedModel estimate_model(Problem problem, const EstimatorOptions& options, Ship ship, Session& session,
                           bool is_always_tested = false);

/// Everything in the options and the data that can change the estimates, for a checkpoint to compare.
std::map<std::string, std::string> identity_of(const EstimatorOptions& options, const Dataset& data,
                                               const std::string& fingerprint);

/// `load` is called once, and its time counts.
FitForecast forecast_fit(const std::function<Problem()>& load, const EstimatorOptions& estimator, Ship ship,
                         Session& session);

/// What run.json says of any fit.
void fill_record(const Problem& problem, const FitContext& context, const Estimates& estimates,
                 RunRecord& record);
/// Sets the summary's sizes, highlights and verdict from the model itself.
void summarise_estimates(const Distribution& model, FitSummary& summary);

Parameter describe_parameter(const Distribution& model, TermId term, std::size_t parameter);

}  // namespace hopfit
