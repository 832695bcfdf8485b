#pragma once

#include "data/bit_kernels.hpp"

namespace hopfit {

/// Writes the number of rows that each of `planes` has in common with `plane`.
void count_common_rows_with(const Word* plane, Planes planes, std::size_t words, float* counts);

/// Writes the first `count` rows of the sum of the columns times their weights.
void combine_columns(std::span<const float* const> columns, const float* weights, std::size_t count,
                     float* sums);

}  // namespace hopfit
