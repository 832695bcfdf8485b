#pragma once

#include <vector>

#include "estimate/whole/piece_solver.hpp"

namespace hopfit {

/// Where the likelihood is highest. If no finite parameters get there, this is the extended MLE.
struct Supremum {
  bool is_attained = true;
  double log_likelihood = 0;
  double free_parameters = 0;  ///< those that the structural zeros leave; NaN if unknown
  double rank = 0;             ///< those that the cells with a positive fit leave; NaN if unknown
  std::vector<double> parameters;
  std::vector<ImpossibleCells> empty;  ///< the margins' empty cells, which `parameters` need ruled out
  /// A direction in which the likelihood rises for ever. Its log-weight is `recession_level` in the cells
  /// with a positive fit, and far lower in the others that are not ruled out. Empty if it is attained.
  std::vector<double> recession;
  double recession_level = 0;
  /// Parameters that are determined, but by rows whose weight is lost in the rounding of the others'.
  std::vector<std::size_t> unresolved;
};

ImpossibleCells empty_cells(std::span<const VariableId> variables, std::span<const double> margin);

/// Leaves the solver there. If it is not attained but its rank is known, the null space is kept.
Supremum find_supremum(PieceSolver& solver);

}  // namespace hopfit
