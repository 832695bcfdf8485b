#pragma once

#include <span>
#include <string>

#include "data/dataset.hpp"
#include "estimate/region_fit.hpp"
#include "fit/run_record.hpp"

namespace hopfit {

/// What the rows were taken to be: "independent", "sorted", "serial", "clusters" or "strata".
std::string dependence_name(const RowWeights& weights);

/// Sets the degrees of freedom of the summary's intervals, and warns if they are very few.
void summarise_design(const RunRecord& record, FitSummary& summary);

/// Says how the errors allow for dependent rows, and by how much they grew: what the regions record, times
/// any later `widening`.
void report_dependence(const Dataset& data, std::span<const RegionOutcome> regions, RunRecord& record,
                       FitSummary& summary, double widening = 1);

}  // namespace hopfit
