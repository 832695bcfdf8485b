#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "data/weighting.hpp"
#include "fit/run_record.hpp"
#include "io/report/page.hpp"

// Each of these adds its checks, and any panel, to a report.
namespace hopfit {

/// From the parameters' statuses, and from run.json and regions.csv where the folder has them.
void review_fit(const Distribution& model, const RunRecord& run, const std::filesystem::path& folder,
                ReportContent& content);

void review_margins(const Distribution& model, const Dataset& data, const Weighting& weighting,
                    double max_cells, std::uint64_t seed, ReportContent& content);
void review_absent_edges(const Distribution& model, const Dataset& data, ReportContent& content);
void review_row_order(const Dataset& data, std::uint64_t seed, ReportContent& content);

}  // namespace hopfit
