#pragma once

#include <functional>

#include "learn/learner.hpp"
#include "model/edges.hpp"

namespace hopfit {

struct Subsampling {
  double share;       ///< of the data
  Sparsity sparsity;  ///< with its threshold set
};

/// Learns from each subsample, with the learned model's ridge, in batches on the session's threads and ranks.
/// Calls take(its number, its edges) for each in order. An edge between ordered levels always has a sign.
void relearn(const Learner& learner, const LearnedModel& learned, std::span<const Subsampling> subsamples,
             const std::function<void(std::size_t, std::span<const EdgeStrength>)>& take);

}  // namespace hopfit
