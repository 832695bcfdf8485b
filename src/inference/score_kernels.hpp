#pragma once

#include <array>
#include <span>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

// Scores of a block of complete rows, whose `planes` are laid out as by GibbsChains.
namespace hopfit {

using BlockValues = std::array<double, kBlockRows>;

/// Each row's sum of parameters: log p(row) + log Z.
BlockValues log_weights(const FullConditionals& conditionals, std::span<BlockPlane> planes);
/// The part of that in the terms that hold any of `variables`, for the first `rows`, a multiple of 64.
BlockValues log_weights(const FullConditionals& conditionals, std::span<BlockPlane> planes,
                        std::span<const VariableId> variables, std::size_t rows = kBlockRows);

/// Each row's p(x_v | the rest) as exp(log) / divisor, with a divisor from 1 to the number of levels, so that
/// many can be multiplied for one logarithm.
struct BlockConditionals {
  BlockValues logs, divisors;
};

/// Unless `shifts` is null, they are added to the log-odds: kBlockRows for each level but the baseline.
void find_conditionals(const FullConditionals& conditionals, VariableId v, std::span<BlockPlane> planes,
                       const double* shifts, BlockConditionals& out);

/// Replaces each x by exp(x - shift), and returns their sum.
double exponentiate(std::span<double> values, double shift);

}  // namespace hopfit
