#pragma once

#include "estimate/whole/whole_problem.hpp"

namespace hopfit {

struct BetheFit {
  Estimates estimates;  ///< with standard errors only where they are exact: on a forest, without a prior
  /// Whether belief propagation from uniform messages settled, and its largest error in a fitted margin.
  bool propagation_converged = false;
  double margin_error = 0;
};

/// The parameters for which the observed margins, less any prior's pull, are a fixed point of belief
/// propagation (pseudo-moment matching). That fixed point can be unstable. The rows must be complete.
BetheFit fit_bethe(const WholeProblem& problem);

}  // namespace hopfit
