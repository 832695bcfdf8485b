#pragma once

#include <functional>

#include "learn/learner.hpp"
#include "model/edges.hpp"

namespace hopfit {

/// Learns from a subsample for each of `shares`, at the learned model's threshold and ridge, in batches on
/// the session's threads and ranks. Calls take(its number, its edges) for each in order.
void relearn(const Learner& learner, const LearnedModel& learned, std::span<const double> shares,
             const std::function<void(std::size_t, std::span<const EdgeStrength>)>& take);

}  // namespace hopfit
