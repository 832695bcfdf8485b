#pragma once

#include <memory>
#include <span>
#include <vector>

#include "estimate/whole/conditional_sum.hpp"
#include "estimate/whole/whole_problem.hpp"

namespace hopfit {

/// The ConditionalSum of every variable given its neighbours, on all threads and ranks. A shard is a run of
/// variables, and a rank tabulates one when it first gets it.
class ShardedConditionals {
 public:
  /// Keeps a reference.
  explicit ShardedConditionals(const WholeProblem& problem);
  ShardedConditionals(const ShardedConditionals&) = delete;
  ShardedConditionals& operator=(const ShardedConditionals&) = delete;
  ~ShardedConditionals();

  /// Each feature's count, summed over the conditionals that hold it.
  std::span<const double> observed() const { return observed_; }
  /// Returns the sum, and sets `expected` to its gradient. Adds its second derivatives to `covariance`, if
  /// any.
  double expect(std::span<const double> parameters, std::vector<double>& expected,
                PaddedMatrix* covariance) const;

 private:
  struct Work;

  std::unique_ptr<Work> work_;
  std::vector<RegionSpread> spreads_;  // by shard
  std::vector<double> observed_;
  double seconds_ = 0;
};

}  // namespace hopfit
