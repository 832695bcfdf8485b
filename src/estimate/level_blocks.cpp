#include "estimate/level_blocks.hpp"

#include <algorithm>

namespace hopfit {

// The prior acts on each group's coefficients about their mean, and on the constant plus those means.
void LevelBlocks::list_shared_part(const RegionPlan& plan, const GaussianPrior* prior) {
  const std::size_t size = factor_->covariates.size();
  shared_.reset(size);
  if (prior == nullptr) return;
  const TermSet& terms = plan.terms();
  const auto curvature_at = [&](std::size_t c) {
    TermId term = plan.first_term();
    while (terms.offset(term + 1) <= plan.first_parameter() + factor_->parameter(0, c)) ++term;
    return prior->curvature(term);
  };
  level_.assign(size, 1);
  for (std::size_t g = 1; g < factor_->group_ends.size(); ++g) {
    const std::size_t first = factor_->group_ends[g - 1];
    const std::size_t end = factor_->group_ends[g];
    const double share = 1 / static_cast<double>(end - first + 1);
    const double curvature = curvature_at(first);
    for (std::size_t c = first; c < end; ++c) {
      level_[c] = share;
      for (std::size_t d = c; d < end; ++d) shared_[c][d] = curvature * ((c == d ? 1 : 0) - share);
    }
  }
  const double curvature = curvature_at(0);
  for (std::size_t c = 0; c < size; ++c) {
    for (std::size_t d = c; d < size; ++d) shared_[c][d] += curvature * level_[c] * level_[d];
  }
}

void LevelBlocks::assign(const RegionPlan& plan, const LevelMoments& moments, const GaussianPrior* prior) {
  factor_ = &moments.factor();
  list_shared_part(plan, prior);
  const std::size_t size = shared_.size();
  blocks_.resize(factor_->features() + 1);
  for (std::size_t level = 0; level < blocks_.size(); ++level) {
    PaddedMatrix& matrix = blocks_[level].reset(size);
    for (std::size_t c = 0; c < size; ++c) {
      for (std::size_t d = c; d < size; ++d) matrix[c][d] = shared_[c][d] + moments.gram(c, d)[level];
    }
    matrix.add_to_diagonal(1e-6 + 1e-10 * matrix[0][0]);  // for covariates that never hold, or repeat others
    if (blocks_[level].factor(0)) continue;
    blocks_[level].reset(size).add_to_diagonal(1);  // the parameters are not finite
    blocks_[level].factor(0);
  }
}

void LevelBlocks::solve(std::span<double> vector) {
  const std::size_t size = shared_.size();
  baseline_.assign(size, 0);
  level_.resize(size);
  for (std::size_t f = 0; f < factor_->features(); ++f) {
    for (std::size_t c = 0; c < size; ++c) baseline_[c] += vector[factor_->parameter(f, c)];
  }
  blocks_[0].solve(baseline_);
  for (std::size_t f = 0; f < factor_->features(); ++f) {
    for (std::size_t c = 0; c < size; ++c) level_[c] = vector[factor_->parameter(f, c)];
    blocks_[f + 1].solve(level_);
    for (std::size_t c = 0; c < size; ++c) vector[factor_->parameter(f, c)] = level_[c] + baseline_[c];
  }
}

}  // namespace hopfit
