#pragma once

#include <vector>

#include "data/weighting.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// How a variable enters interactions: by standardised scores, or by its levels' indicators if it has none.
struct GroupScores {
  std::vector<double> linear{}, quadratic{};  ///< by level
  double spread = 1;                          ///< of the linear score before it was standardised
  bool is_regressed = true;                   ///< a covariate with many values is only conditioned on

  template <class Archive>
  void transfer(Archive& archive) {
    archive(linear, quadratic, spread, is_regressed);
  }
};

/// Data in groups, and a model's terms.
struct GroupedRows {
  const TermSet& terms;
  const std::vector<GroupScores>& scores;  ///< by variable
  const Columns& columns;
  const Column& groups;
  const Weighting& weighting;
};

}  // namespace hopfit
