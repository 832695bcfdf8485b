#pragma once

#include "fit/model_content.hpp"
#include "hopfit/report.hpp"
#include "text/report_content.hpp"

namespace hopfit {

/// The graph, coloured by `groups` or else by its communities. Throws InputError if no variable has a group.
NetworkContent review_network(const ModelContent& fitted, const VariableGroups& groups);

/// All that a report says of a model, and of its fit to any `data`, which it calls `data_name`.
ReportContent review(const ModelContent& fitted, const VariableGroups& groups, const Dataset* data,
                     std::string_view data_name, const Computing& computing);

}  // namespace hopfit
