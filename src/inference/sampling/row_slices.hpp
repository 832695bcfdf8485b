#pragma once

#include <functional>

#include "inference/sampling/gibbs_kernels.hpp"
#include "machine/ready_team.hpp"

namespace hopfit {

/// Calls `pass` for slices of a block's rows, on as many threads as pay if the whole block takes `seconds`.
/// A row's draws depend on no other row, so the slicing changes nothing.
void for_each_row_slice(const ChainBlock& block, double seconds, const std::function<void(ChainBlock)>& pass);

/// Runs `work`, which moves one block of chains, with threads ready for its slices if the model is large
/// enough.
inline void with_threads_for_slices(const TermSet& terms, const std::function<void()>& work) {
  constexpr std::size_t kLeastParameters = 1000;
  with_ready_threads(terms.parameter_count() >= kLeastParameters, work);
}

}  // namespace hopfit
