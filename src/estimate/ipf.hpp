#pragma once

#include <vector>

#include "estimate/maximise.hpp"
#include "estimate/region_likelihood.hpp"

namespace hopfit {

/// What a climb's start adds to each cell of a margin.
inline constexpr double kStartSmoothing = 0.5;

/// Iterative proportional fitting in parameter space. Scaling a term's margin by a table adds that table's
/// logarithm to the parameters, and conditioning restores the buffer's margin exactly. Reuses its memory.
class ProportionalFitter {
 public:
  /// One cycle from the uniform distribution, with all margins scaled at once. Where the region's terms form
  /// a junction tree that is what a cycle gives; elsewhere it can overshoot, and is damped towards
  /// independence. Each margin's cells get at least `smoothing` added. Leaves `point` evaluated by
  /// `climbed`, and factored by `maximiser` unless that is null. Returns whether it had to be damped.
  bool first_cycle(const RegionLikelihood& likelihood, Objective& climbed, double smoothing, Point& point,
                   Maximiser* maximiser = nullptr);

  /// The fit of the main effects alone. Does not evaluate `point`.
  void fit_independence(const RegionLikelihood& likelihood, double smoothing, Point& point);

  /// Scales one generator after another, from zero, until the parameters are within the linear tolerance of
  /// their limit. The maximum must exist. Returns the number of cycles, or 0 if they ran out.
  int fit(RegionLikelihood& likelihood, Point& point, const StopRule& stop = {});

 private:
  void add_log_margin(const RegionPlan& plan, const TableCounts& counts, TermId term, double smoothing,
                      double power, std::vector<double>& parameters);

  std::vector<double> table_, fitted_, expected_;
  Point independent_, trial_;
};

}  // namespace hopfit
