#pragma once

#include <span>

#include "estimate/whole/supremum.hpp"

namespace hopfit {

/// The distribution at the supremum, whose variables have no names.
Distribution extended_model(const TermSet& terms, std::span<const ImpossibleCells> zeros,
                            const Supremum& supremum);

/// The cells of the full table that `zeros` allow. Counts are exact to about 1e12, and infinite past 1e308.
double count_possible_cells(const TermSet& terms, std::span<const ImpossibleCells> zeros);
/// Those with a positive fit at the supremum; NaN if they could not be told from the others.
double count_fitted_cells(const TermSet& terms, std::span<const ImpossibleCells> zeros,
                          const Supremum& supremum);

/// The sum of the rows' log-probabilities. They must be complete and possible, and the model within reach.
double log_likelihood_of(const Distribution& model, const Columns& rows, const Weighting& weighting);

}  // namespace hopfit
