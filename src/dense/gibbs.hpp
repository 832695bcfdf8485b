#pragma once

#include <cstdint>

#include "dense/potts_model.hpp"

namespace hopfit {

/// Letters drawn uniformly.
LetterMatrix scattered_chains(const PottsModel& model, std::size_t chains, std::uint64_t seed);

/// Redraws each site of each chain from its conditional, `sweeps` times over, on all threads and ranks. A
/// chain's draws depend only on the seed and its number.
void sweep_chains(const PottsModel& model, int sweeps, std::uint64_t seed, LetterMatrix& chains);

}  // namespace hopfit
