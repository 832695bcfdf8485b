#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hopfit/learn.hpp"

namespace hopfit {

struct GroupTestOptions {
  SelectionOptions selection{};  ///< for learning the graph, where no terms are given
  EstimatorOptions estimator{};  ///< for the pooled model; its seed also serves the resamples
  unsigned resamples = 999;
};

/// Whether the interactions differ between groups of rows, whose sizes and main effects may differ freely.
struct GroupComparison {
  Model pooled;                     ///< of all rows. Its table "differences" has a test of each interaction
  std::vector<std::string> groups;  ///< a difference is the second's estimate less the first's
  double overall_p_value = 1;
};

/// The data must have been made with DataOptions::by. Without terms, they are learned from the pooled rows.
GroupComparison compare_groups(const Data& data, const std::optional<Terms>& terms,
                               const GroupTestOptions& options, Session& session);

struct GroupsOptions {
  DataOptions data;
  ModelOptions model;  ///< may name no terms
  GroupTestOptions test;
  OutputOptions output;
  Ship ship = Ship::kAuto;
};

/// Reads the data, compares the groups, and writes the pooled model's folder with differences.csv.
GroupComparison compare_groups(const GroupsOptions& options, Session& session);

}  // namespace hopfit
