#pragma once

#include <vector>

#include "estimate/region_likelihood.hpp"

// Which parameters a table determines. That depends only on which cells are empty, so the likelihood here
// counts every row once.
//
// Along a direction of recession the likelihood rises for ever and its curvature falls to zero, while the
// fitted table tends to the extended MLE (Fienberg and Rinaldo 2012). So at the supremum the information's
// null space is spanned by those directions and by the ones that no row informs. A parameter is determined
// exactly when it is zero throughout that null space.
namespace hopfit {

/// A curvature that rounding alone could give, with `total` observations.
double rounding_curvature(double total);

/// Climbs from an evaluated `point` to the supremum, and marks the parameters that are not determined.
/// Curvature under about 3,000 times rounding_curvature() counts as none. If the climb fails, all are marked.
void find_undetermined(RegionLikelihood& likelihood, Maximiser& maximiser, Point& point,
                       std::vector<bool>& undetermined);

/// Marks the parameters that have an empty cell of the term's `margin` in their Moebius sum, and returns
/// whether there are any. They are undetermined, though others may be too. `cells` comes from
/// cell_parameters(), and `margin` is overwritten.
bool mark_empty_cells(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                      std::span<double> margin, std::vector<bool>& undetermined);

}  // namespace hopfit
