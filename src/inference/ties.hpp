#pragma once

#include <span>
#include <vector>

#include "inference/row_block.hpp"
#include "model/graph.hpp"

// A Gibbs chain changes a pair with log odds ratio t about once in exp(t / 2) / 2 sweeps. So variables that
// nearly copy each other must move together.
namespace hopfit {

/// A larger parameter ties its variables strongly.
inline constexpr double kStrongTie = 5;

/// The size of the term's largest parameter.
double term_strength(const TermSet& terms, std::span<const double> parameters, TermId term);

/// Joins the variables of each term that has a parameter larger than `strength`.
Graph find_ties(const TermSet& terms, std::span<const double> parameters, double strength);

/// The `open` values that are tied to one of the `partners`. Each has a plane for each variable.
std::vector<BlockPlane> tied_values(const Graph& ties, std::vector<BlockPlane> open,
                                    std::span<const BlockPlane> partners);

}  // namespace hopfit
