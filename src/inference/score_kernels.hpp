#pragma once

#include <array>
#include <span>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

// Scores of a block of complete rows, whose `planes` are laid out as by GibbsChains.
namespace hopfit {

using BlockValues = std::array<double, kBlockRows>;

/// Each row's sum of parameters: log p(row) + log Z.
BlockValues log_weights(const FullConditionals& conditionals, std::span<const BlockPlane> planes);

/// Each row's log p(x_v | the rest).
BlockValues conditional_logs(const FullConditionals& conditionals, VariableId v,
                             std::span<BlockPlane> planes);

/// Adds each row's 1 / p(x_v | the rest) to `sums`.
void add_inverse_conditionals(const FullConditionals& conditionals, VariableId v,
                              std::span<BlockPlane> planes, BlockValues& sums);

}  // namespace hopfit
