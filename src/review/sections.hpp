#pragma once

#include <cstdint>
#include <string>

#include "data/weighting.hpp"
#include "fit/model_content.hpp"
#include "text/report_content.hpp"

// Each of these adds its checks, and any panel or table, to a report.
namespace hopfit {

/// From the parameters' statuses, and from what is recorded of the run and its regions.
void review_fit(const ModelContent& fitted, ReportContent& content);
/// The bootstrap's results, or their absence after learning.
void review_selection(const ModelContent& fitted, ReportContent& content);
void review_differences(const ModelContent& fitted, ReportContent& content);

void review_margins(const ModelContent& fitted, const Dataset& data, const Weighting& weighting,
                    bool are_rows_dependent, double max_cells, std::uint64_t seed, ReportContent& content);
void review_absent_edges(const ModelContent& fitted, const Dataset& data, bool are_rows_dependent,
                         ReportContent& content);
void review_row_order(const Dataset& data, bool was_allowed_for, std::uint64_t seed, ReportContent& content);

void tabulate_edges(const ModelContent& fitted, ReportContent& content);
void tabulate_variables(const ModelContent& fitted, ReportContent& content);
/// All parameters, or those that need attention and the clearest of the rest.
void tabulate_parameters(const ModelContent& fitted, ReportContent& content);

/// Puts the gravest checks first, and sums them up.
void give_verdict(ReportContent& content);

/// The value of a numeric option of the fit, or `otherwise` if that is not recorded.
double fitted_option(const ModelContent& fitted, std::string_view name, double otherwise);
/// What to do about a model whose terms are too few for its data.
const char* more_edges_advice(const RunRecord& run);
/// Advice to run learn, and for a comparison of groups the way back from there.
std::string learning_advice(const ModelContent& fitted, std::string advice);

}  // namespace hopfit
