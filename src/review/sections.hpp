#pragma once

#include <cstdint>
#include <string>

#include "data/weighting.hpp"
#include "fit/model_content.hpp"
#include "text/report_content.hpp"

// Each of these adds its checks, and any panel, to a report.
namespace hopfit {

/// From the parameters' statuses, and from what is recorded of the run and its regions.
void review_fit(const ModelContent& fitted, ReportContent& content);

void review_margins(const Distribution& model, const Dataset& data, const Weighting& weighting,
                    bool are_rows_dependent, double max_cells, std::uint64_t seed, ReportContent& content);
void review_absent_edges(const Distribution& model, const Dataset& data, bool are_rows_dependent,
                         ReportContent& content);
void review_row_order(const Dataset& data, bool was_allowed_for, std::uint64_t seed, ReportContent& content);

}  // namespace hopfit
