#pragma once

#include "learn/learner.hpp"

namespace hopfit {

/// Selects and refits on resamples of the rows, at the learned model's threshold and ridge. Gives, for each
/// edge of the model or of any resample, how often it was selected
/// and a 95% percentile interval of its weight.
Frame bootstrap_edges(const Learner& learner, const LearnedModel& learned, unsigned resamples,
                      std::uint64_t seed);

}  // namespace hopfit
