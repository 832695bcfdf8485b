#pragma once

#include <cstdint>

#include "data/dataset.hpp"

namespace hopfit {

/// As many observations as the rows have, drawn from them with replacement, as counts of the same rows.
RowWeights resample(std::size_t rows, const RowWeights& weights, std::uint64_t seed);

}  // namespace hopfit
