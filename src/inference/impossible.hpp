#pragma once

#include "data/columns.hpp"
#include "inference/row_block.hpp"
#include "model/distribution.hpp"

// Gibbs sampling and scoring of models that have impossible cells.
namespace hopfit {

/// The model with its impossible cells, if any, made at least e^60 times rarer instead. A chain then finds
/// its way out of them, and never goes back.
Distribution without_impossible_cells(const Distribution& model);

/// The rows of a block whose observed values fall in an impossible cell.
BlockPlane impossible_rows(const Distribution& model, const Columns& columns, std::size_t block);

}  // namespace hopfit
