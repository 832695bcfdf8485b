#pragma once

#include "learn/learner.hpp"

namespace hopfit {

/// Walks from sparse graphs to dense ones while the held-out pseudo-log-likelihood improves, and returns the
/// best. The ridge is tuned too, unless the options give one. Every trial is listed in `trials`.
LearnedModel choose_by_validation(const Learner& learner, const Dataset& held_out,
                                  const EstimatorOptions& options, Frame& trials);

}  // namespace hopfit
