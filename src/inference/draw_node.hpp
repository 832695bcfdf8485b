#pragma once

#include "inference/junction_tree.hpp"
#include "inference/row_block.hpp"

namespace hopfit {

/// After propagate_up(): draws node n's variable in every row, given its separator's, which are drawn
/// already.
void draw_node(const JunctionTree& tree, std::size_t n, std::span<double> slots, SlotScale scale,
               std::uint64_t seed, BlockColumns& out);

}  // namespace hopfit
