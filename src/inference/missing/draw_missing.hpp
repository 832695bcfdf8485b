#pragma once

#include <cstdint>
#include <span>

#include "data/columns.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// `data` with each row's missing values drawn given its observed ones, by a Sampler's sweeps.
/// The chains go on from `previous`, an earlier result for the
/// same data, or start uniformly if that is null. Use a new seed each time.
Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed);

}  // namespace hopfit
