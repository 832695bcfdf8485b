#pragma once

#include <span>
#include <vector>

#include "estimate/prior.hpp"
#include "estimate/region_plan.hpp"
#include "inference/levels/level_moments.hpp"

namespace hopfit {

/// A stand-in for the information of a multinomial regression, at a small share of its cost.
///
/// Each level, the baseline too, is taken as a Poisson regression of its own, and a parameter is the
/// difference between a level's coefficient and the baseline's. That is exact with one neighbour, and when
/// the probabilities are the same in every row; otherwise the information is a little too large.
class LevelBlocks {
 public:
  /// Factors the blocks, from moments whose Gram matrices have been summed. `prior` may be null.
  void assign(const RegionPlan& plan, const LevelMoments& moments, const GaussianPrior* prior);
  /// Multiplies by the inverse. The vector begins at the plan's first parameter.
  void solve(std::span<double> vector);

  /// By level: the information of its coefficients, in the order of the covariates.
  std::span<const Cholesky> blocks() const { return blocks_; }

 private:
  void list_shared_part(const RegionPlan& plan, const GaussianPrior* prior);

  const ConditionalPlan::Factor* factor_ = nullptr;
  std::vector<Cholesky> blocks_;
  PaddedMatrix shared_;  // the prior's curvature, which is the same for every level
  std::vector<double> baseline_, level_;
};

}  // namespace hopfit
