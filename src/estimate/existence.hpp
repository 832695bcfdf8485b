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

// The information matrices that a climb may form while its maximum is in question, and once it is not.
inline constexpr int kInformationsBeforeDoubt = 5;
inline constexpr int kMaxInformations = 200;

/// A curvature that rounding alone could give, with `total` observations.
double rounding_curvature(double total);

/// Climbs from an evaluated `point` to the supremum, and marks the parameters that are not determined.
/// Curvature under about 3,000 times rounding_curvature() counts as none. If the climb fails, all are marked.
void find_undetermined(RegionLikelihood& likelihood, Maximiser& maximiser, Point& point,
                       std::vector<bool>& undetermined);

/// A guess from the terms from `first` on, for where no information matrix can certify a maximum. The
/// estimate is then never `ok`, but should be usable.
bool looks_finite(const TermSet& terms, TermId first, std::span<const double> parameters);

// These take an information matrix that was factored with `damping` on its diagonal.

/// Leaves only the part of `vector` along which the curvature is far below the damping.
void project_onto_null_space(Cholesky& information, double damping, std::span<double> vector);
/// Marks the parameters that vary within that null space. The matrix is of the last of them.
void mark_null_space(Cholesky& information, double damping, std::vector<bool>& undetermined);

/// Marks the parameters that have an empty cell of the term's `margin` in their Moebius sum, and returns
/// whether there are any. They are undetermined, though others may be too. `cells` comes from
/// cell_parameters(), and `margin` is overwritten.
bool mark_empty_cells(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                      std::span<double> margin, std::vector<bool>& undetermined);

}  // namespace hopfit
