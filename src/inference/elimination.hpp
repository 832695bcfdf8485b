#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/ragged.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// No junction tree can be larger: it numbers its slots in 31 bits.
inline constexpr double kMostTreeCells = 9e8;

/// An order in which to sum variables out, with the tables that it needs.
struct Elimination {
  std::vector<VariableId> order;
  Ragged<VariableId> separators;  ///< for each step, the variables left beside the one summed out, ascending
  double cells = 0;               ///< in all the steps' tables
  std::size_t width = 0;          ///< the largest separator
  /// False if every order tried passed the cell limit. The other fields then stop where one was given up.
  bool complete = true;
};

/// The cheapest of several orders for the variables that occur in `scopes`: least fill-in first, sweeps
/// across the graph, and, where the tables are large, least fill-in with shuffled ties. Deterministic.
Elimination eliminate(std::span<const std::uint32_t> levels, const Ragged<VariableId>& scopes,
                      double max_cells);

}  // namespace hopfit
