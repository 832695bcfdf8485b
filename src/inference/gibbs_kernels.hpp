#pragma once

#include <cstdint>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

namespace hopfit {

/// Draws each variable in turn from its conditional, or uniformly if `uniform`, in a block of rows.
/// `planes` has room for the products. `free` marks each variable's rows to draw; null means all.
void resample_block(const FullConditionals& conditionals, bool uniform, const BlockPlane* free,
                    std::uint64_t seed, BlockPlane* planes);

}  // namespace hopfit
