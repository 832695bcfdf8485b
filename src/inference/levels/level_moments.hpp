#pragma once

#include <vector>

#include "inference/conditional/conditional_kernels.hpp"

namespace hopfit {

/// The moments of a region whose interior is one variable with many levels: a multinomial regression on the
/// buffer. The vector lanes hold its levels. Reuses its memory.
class LevelMoments {
 public:
  /// Keeps references. The plan has one factor, and the patterns say what holds and have no clamps.
  void assign(const ConditionalPlan& plan, const PatternPlanes& patterns);

  /// As ConditionalMoments::expect(), but not finite if the parameters are extreme.
  double expect(const double* counts, const double* parameters, double* expected);
  /// For each level, sums the products of the covariates over the patterns, weighted by that level's
  /// probability p. Where p nears 1 the weight falls with 1 - p, as the information does.
  void sum_grams(const double* counts, const double* parameters);
  /// Those sums for two covariates, `first` not after `second`, by level.
  const double* gram(std::size_t first, std::size_t second) const {
    return grams_.data() + ((first == 0 ? second : first) * rows() + second) * width_;
  }

  const ConditionalPlan::Factor& factor() const { return *factor_; }

  /// What the kernel reads and writes. Tables have a row of `width` for each covariate, and an idle one.
  struct Pass {
    const std::uint16_t* holding;
    std::size_t patterns, groups, rows, width;
    const double *counts, *odds;
    double *totals, *grams;  ///< one of them is null
  };

 private:
  std::size_t rows() const { return factor_->covariates.size() + 1; }
  void write_odds(const double* parameters);
  double run(const double* counts, double* totals, double* grams) const;
  void add_up_constant(double* table, std::size_t stride) const;

  const ConditionalPlan::Factor* factor_ = nullptr;
  const PatternPlanes* patterns_ = nullptr;
  std::size_t width_ = 0;
  std::vector<double> shifts_;  // by covariate: the largest of its row's log odds, which is taken out
  AlignedDoubles odds_, totals_, grams_;
};

/// Returns the sum over the patterns of count * log(the sum over the levels of the product of the odds).
double run_level_pass(const LevelMoments::Pass& pass);

}  // namespace hopfit
