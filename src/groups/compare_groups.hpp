#pragma once

#include "fit/model_content.hpp"
#include "hopfit/groups.hpp"

// The steps of compare_groups(), for the driver that reads files and keeps a checkpoint.
namespace hopfit {

/// The pooled model, with its table of differences and the overall test in its record.
struct ComparedGroups {
  GroupComparison into_value() &&;

  ModelContent pooled;
  std::vector<std::string> groups;
  double overall_p_value = 1;
};

/// Of the problem's terms, or of those that are learned from the data.
ComparedGroups compare_loaded(Problem problem, const GroupTestOptions& options, Ship ship, Session& session);
ComparedGroups compare_loaded(LoadedData loaded, const GroupTestOptions& options, Session& session);

}  // namespace hopfit
