#pragma once

#include <vector>

#include "region/region_chooser.hpp"

namespace hopfit {

/// What all the regions would take, found by choosing each without fitting it.
struct RegionSurvey {
  std::vector<double> costs;  ///< by vertex; vertices that share a whole component share its cost
  double memory = 0;          ///< of the largest region, in bytes
  VariableId largest = 0;
  std::size_t shrunk = 0;
};

RegionSurvey survey_regions(const RegionRules& rules);

/// At least the memory of the largest region, in time linear in the model.
double region_memory_bound(const RegionRules& rules);

}  // namespace hopfit
