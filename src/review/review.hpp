#pragma once

#include "fit/model_content.hpp"
#include "hopfit/report.hpp"
#include "text/report_content.hpp"

namespace hopfit {

/// The edges, with what the fit, the bootstrap and a comparison of groups say of each.
std::vector<NetworkEdge> marked_edges(const ModelContent& fitted);

/// The graph, coloured by `groups` or else by its communities. Throws InputError if no variable has a group.
NetworkContent review_network(const ModelContent& fitted, const VariableGroups& groups);

/// What a model is checked against.
struct ReviewedData {
  const Dataset* rows = nullptr;  ///< null if there are none
  std::string_view name;
  Dependence dependence = Dependence::kAuto;  ///< by default, as the fit found
};

/// All that a report says of a model, and of its fit to any data.
ReportContent review(const ModelContent& fitted, const VariableGroups& groups, const ReviewedData& data,
                     const Computing& computing);

}  // namespace hopfit
