#pragma once

#include <span>
#include <vector>

#include "model/distribution.hpp"

namespace hopfit {

/// Where the likelihood is highest. If no finite parameters get there, this is the extended MLE.
struct Supremum {
  bool is_attained = true;
  bool is_in_doubt = false;  ///< `is_attained` is false only because that could not be decided
  double log_likelihood = 0;
  double free_parameters = 0;  ///< those that the structural zeros leave; NaN if unknown
  double rank = 0;             ///< those that the cells with a positive fit leave; NaN if unknown
  std::vector<double> parameters;
  std::vector<ImpossibleCells> empty;  ///< the margins' empty cells, which `parameters` need ruled out
  /// A direction in which the likelihood rises for ever. Its log-weight is `recession_level` in the cells
  /// with a positive fit, and far lower in the others that are not ruled out. Empty if it is attained.
  std::vector<double> recession;
  double recession_level = 0;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(is_attained, is_in_doubt, log_likelihood, free_parameters, rank, parameters, empty, recession,
            recession_level);
  }
};

inline ImpossibleCells empty_cells(std::span<const VariableId> variables, std::span<const double> margin) {
  ImpossibleCells empty{{variables.begin(), variables.end()}, {}};
  for (std::size_t cell = 0; cell < margin.size(); ++cell) {
    if (margin[cell] <= 0) empty.cells.push_back(cell);
  }
  return empty;
}

}  // namespace hopfit
