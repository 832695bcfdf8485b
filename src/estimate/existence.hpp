#pragma once

#include <vector>

#include "estimate/objective.hpp"

// Which parameters a table determines. That depends only on which cells are empty.
//
// Along a direction of recession the likelihood rises for ever and its curvature falls to zero, while the
// fitted table tends to the extended MLE (Fienberg and Rinaldo 2012). So at the supremum the information's
// null space is spanned by those directions and by the ones that no row informs. A parameter is determined
// exactly when it is zero throughout that null space.
namespace hopfit {

inline constexpr double kImplausibleParameter = 15;

/// A curvature that rounding alone could give, with `total` observations.
double rounding_curvature(double total);

/// A guess, for where no information matrix can certify a maximum. The estimate is then never `ok`, but
/// should be usable.
bool looks_finite(const TermSet& terms, std::span<const double> parameters);

/// The parameters that add no curvature to that of the earlier ones, in an information matrix that was
/// factored with `damping` on its diagonal.
std::vector<std::size_t> dependent_parameters(const Cholesky& information, double damping);

/// The directions in which an objective's curvature is far below some damping.
class NullSpace {
 public:
  /// Evaluates the point. Returns false if the curvature is negative there.
  bool assign(Objective& objective, Point& point, double damping);
  /// Leaves only the part of `vector` that lies within it.
  void project(std::span<double> vector);
  /// Marks the parameters that vary within it, and returns whether there are any.
  bool mark(std::vector<bool>& undetermined);
  /// Puts the information that it was found from, undamped, into `to`, and returns that matrix.
  PaddedMatrix& copy_information(Cholesky& to) const;

 private:
  PaddedMatrix information_;
  Cholesky damped_;
  double damping_ = 0;
};

/// Marks the parameters that have an empty cell of the term's `margin` in their Moebius sum, and returns
/// whether there are any. They are undetermined, though others may be too. `cells` comes from
/// cell_parameters(), and `margin` is overwritten.
bool mark_empty_cells(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                      std::span<double> margin, std::vector<bool>& undetermined);

}  // namespace hopfit
