#pragma once

#include "hopfit/family.hpp"
#include "hopfit/fit.hpp"
#include "hopfit/groups.hpp"
#include "hopfit/learn.hpp"
#include "hopfit/simulate.hpp"
#include "text/json.hpp"

// The drivers that write a model folder, with the command line's options for run.json to record.
namespace hopfit {

FitSummary fit(const FitOptions& options, Session& session, const Json& settings);
LearnSummary learn(const LearnOptions& options, Session& session, const Json& settings);
GroupComparison compare_groups(const GroupsOptions& options, Session& session, const Json& settings);
CouplingsSummary couplings(const CouplingsOptions& options, Session& session, const Json& settings);
SampleSummary simulate(const SimulateOptions& options, const Json& settings);

}  // namespace hopfit
