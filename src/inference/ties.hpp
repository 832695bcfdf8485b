#pragma once

#include <span>
#include <vector>

#include "inference/missing/gap_walker.hpp"
#include "model/graph.hpp"

// A Gibbs chain changes a pair with log odds ratio t about once in exp(t / 2) / 2 sweeps. So variables that
// nearly copy each other are redrawn jointly.
namespace hopfit {

/// A larger parameter ties its variables strongly.
inline constexpr double kStrongTie = 5;
/// No joint draw builds a larger junction tree.
inline constexpr double kMaxRedrawCells = 12'800;

/// Joins the variables of each term that has a parameter larger than `strength`.
Graph find_ties(const TermSet& terms, std::span<const double> parameters, double strength);

/// The `open` values that are tied to one of the `partners`. Each has a plane for each variable.
std::vector<BlockPlane> tied_values(const Graph& ties, std::vector<BlockPlane> open,
                                    std::span<const BlockPlane> partners);

/// Draws the `open` values exactly, given the rest of their rows.
void redraw_jointly(const LinkedFactors& factors, GibbsChains& rows, std::vector<BlockPlane> open);

}  // namespace hopfit
