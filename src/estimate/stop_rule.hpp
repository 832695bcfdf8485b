#pragma once

#include "hopfit/options.hpp"

namespace hopfit {

/// Newton's steps shrink quadratically, so the error after one of this size is near rounding.
inline constexpr double kDefaultTolerance = 1e-7;
/// Where there is no maximum the steps stay near 1, and they must not pass for convergence.
inline constexpr double kLoosestTolerance = 0.1;
/// A Newton step whose changes sum to less than this proves that the maximum exists.
inline constexpr double kStepThatProves = 0.25;

/// When a climb to the estimates ends. The searches for what the data leave undetermined keep the default.
struct StopRule {
  double tolerance = kDefaultTolerance;  ///< on the largest change in a parameter
  int max_steps = 0;                     ///< 0 leaves it to the solver

  static StopRule of(const EstimatorOptions& options) {
    return {options.tolerance > 0 ? options.tolerance : kDefaultTolerance, options.max_iterations};
  }
  /// For steps that shrink only linearly, and so understate what is left. Below 1e-10 they are rounding.
  double linear_tolerance() const { return tolerance > kDefaultTolerance ? tolerance / 1000 : 1e-10; }
};

}  // namespace hopfit
