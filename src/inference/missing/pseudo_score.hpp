#pragma once

#include <span>

#include "inference/missing/gap_walker.hpp"
#include "inference/missing/lone_values.hpp"
#include "inference/score_kernels.hpp"
#include "inference/ties.hpp"

namespace hopfit {

/// Sums log p(x_v | the row's other observed values) over each row's observed variables. That is exact,
/// except beside a gap too large to sum out, where it is a seeded Monte Carlo estimate.
class PseudoScorer {
 public:
  /// The model has no impossible cells. Keeps references to both.
  PseudoScorer(const Distribution& model, const FullConditionals& conditionals);

  /// Fills the rows' `missing` values on the way.
  BlockValues score(GibbsChains& rows, std::span<const BlockPlane> missing) const;

  const GapTables& gaps() const { return gaps_; }

 private:
  class Block;

  const Distribution& model_;
  const FullConditionals& conditionals_;
  GapTables gaps_;
  Graph ties_, strong_ties_;
};

}  // namespace hopfit
