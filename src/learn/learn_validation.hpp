#pragma once

#include <filesystem>

#include "learn/learner.hpp"

namespace hopfit {

/// Walks from sparse graphs to dense ones while the held-out pseudo-log-likelihood improves, and returns the
/// best. The ridge is tuned too, unless the options give one. Every trial is listed in the file `trials`.
LearnedModel choose_by_validation(const Learner& learner, const Dataset& held_out,
                                  const EstimatorOptions& options, const std::filesystem::path& trials);

}  // namespace hopfit
