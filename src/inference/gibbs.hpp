#pragma once

#include <cstdint>
#include <span>

#include "data/columns.hpp"
#include "inference/full_conditionals.hpp"
#include "model/term_set.hpp"

// Gibbs sampling of many rows, each its own chain, on all threads. Results depend only on the arguments.
namespace hopfit {

/// Rows drawn by `sweeps` sweeps from a uniform start. `evidence` is empty, or fixes the variables whose
/// entries are not kMissingLevel.
Columns gibbs_sample(const FullConditionals& conditionals, std::span<const Level> evidence, std::size_t rows,
                     int sweeps, std::uint64_t seed);

/// `data` with each row's missing values drawn given its observed ones. The chains go on from `previous`,
/// an earlier result for the same data, or start uniformly if that is null. Use a new seed each time.
Columns impute(const TermSet& terms, std::span<const double> parameters, const Columns& data,
               const Columns* previous, int sweeps, std::uint64_t seed);

/// `data` with each missing value set to the level that its chain visited most in `sweeps` sweeps, after
/// a quarter as many to settle.
Columns impute_most_probable(const FullConditionals& conditionals, const Columns& data, int sweeps,
                             std::uint64_t seed);

}  // namespace hopfit
