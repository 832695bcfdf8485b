#pragma once

#include <filesystem>

#include "learn/learner.hpp"

namespace hopfit {

/// Selects and refits on resamples of the rows, at the learned model's threshold and ridge. Writes, for each
/// edge of the model or of any resample, how often it was selected
/// and a 95% percentile interval of its weight.
void write_bootstrap(const Learner& learner, const LearnedModel& learned, unsigned resamples,
                     std::uint64_t seed, const std::filesystem::path& path);

}  // namespace hopfit
