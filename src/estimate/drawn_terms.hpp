#pragma once

#include <vector>

#include "estimate/prior.hpp"
#include "estimate/region_plan.hpp"

namespace hopfit {

/// A region's own terms that hold a buffer variable which is missing far more often than their interior ones.
/// The region takes its draws for data, so it overrates its precision there, and mostly repeats the last
/// round's estimates. That variable's own region sums it out, and should decide.
class DrawnTerms {
 public:
  /// Keeps a reference to `plan`.
  void assign(const RegionPlan& plan, const RegionTables& table);

  /// What is left of an own term's weight in the merge.
  double say(TermId term) const;
  /// Raises these terms' variances to those of the observed rows, and the other own parameters' by their
  /// regression on them. `root` and `variances` are a Solution's.
  void widen(GaussianPrior* prior, const PaddedMatrix& root, std::vector<double>& variances) const;

 private:
  const RegionPlan* plan_ = nullptr;
  std::vector<double> overratings_;  // by own term: 1, or the factor; empty if all are 1
  std::vector<double> completed_;
};

}  // namespace hopfit
