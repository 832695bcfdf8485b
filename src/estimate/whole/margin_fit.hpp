#pragma once

#include <span>
#include <vector>

#include "model/distribution.hpp"

namespace hopfit {

/// A model's margin over some variables, by cell, the last variable fastest.
struct MarginFit {
  std::vector<double> probabilities;
  /// Of observed less fitted counts, for each observation, when the model is fitted to them by maximum
  /// likelihood: p (1 - p) - c' I^-1 c, with c the covariances of the cell and the features (Haberman 1973).
  /// Empty if not asked for, or too costly.
  std::vector<double> residual_variances;
};

/// The variables must be distinct and vary. Throws InputError if the junction tree needs over `max_cells`.
MarginFit fit_margin(const Distribution& model, std::span<const VariableId> variables, double max_cells,
                     bool wants_variances);

}  // namespace hopfit
