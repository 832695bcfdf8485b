#pragma once

#include <optional>
#include <vector>

#include "estimate/whole/piece_fit.hpp"
#include "estimate/whole/pieces.hpp"
#include "estimate/whole/whole_problem.hpp"

namespace hopfit {

struct ExactPlan {
  Pieces pieces;
  std::optional<Pieces> components{};  ///< of a model that is small enough not to need splitting
  std::size_t width = 0;
  double largest_cells = 0;    ///< in the junction tree of any piece that has no closed form
  double bytes = 0;            ///< that such a piece takes
  double operations = 0;       ///< of the whole fit, roughly
  double most_operations = 0;  ///< of any one piece
};

// The cost model of an exact fit.

inline constexpr double kExactOperationsPerSecond = 2e10;
/// Of counting and transforming terms' tables with this many cells in all.
double table_operations(double cells, std::size_t rows);
/// Of a piece without a closed form, whose junction tree has `cells`.
double iteration_operations(double cells, double parameters);
/// The largest such tree that the options allow.
double most_exact_cells(const EstimatorOptions& options);

/// Whether the errors come from a ClusterInfluence.
bool holds_influence(const WholeProblem& problem);

/// Throws InputError, giving the width, if the model is out of reach.
ExactPlan plan_exact_fit(const WholeProblem& problem);

struct ExactFit {
  Estimates estimates;
  Supremum supremum;
  std::vector<double> em_values;  ///< summed over the pieces that have missing values
  /// Some piece has no maximum, and its determined estimates are not their limits.
  bool prior_on_all = false;
};

/// The maximum of the full likelihood. Under a ridge, the supremum's log-likelihood is that of the estimates.
ExactFit fit_exactly(const WholeProblem& problem, const ExactPlan& plan);

}  // namespace hopfit
