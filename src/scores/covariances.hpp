#pragma once

#include <Eigen/Core>
#include <functional>

#include "scores/scored_fit.hpp"

namespace hopfit {

/// The covariances within some sets of coefficients: one set of them all, or one for each variable.
/// A parameter depends only on the coefficients of the terms that hold its own, so that is enough.
struct Covariances {
  std::vector<std::vector<std::size_t>> sets;  ///< each ascending
  std::vector<Eigen::MatrixXd> blocks;         ///< none if there are no errors
};

/// How much a unit of weight on each of some rows moves each coefficient: a row a row.
using Influences = std::function<Eigen::MatrixXd(std::size_t first, std::size_t count)>;

/// Sets the blocks from the squares of the rows' influences, or of their sums over clusters.
void fill_sandwich(const Influences& influences, std::size_t rows, std::size_t coefficients,
                   const Weighting& weighting, Covariances& covariances);

/// How much the clusters widen the errors, for RegionOutcome::growth. `ordinary` has the set's variances.
/// It is that of the interactions, if any: a measurement has hundreds of main effects, whose errors hardly
/// grow.
std::uint8_t growth_of(const ScoreBasis& basis, const Covariances& covariances, std::size_t set,
                       const Eigen::VectorXd& ordinary, const Weighting& weighting);

/// `coefficients` has their values and statuses, and the regions.
ScoredFit complete_estimates(const ScoreBasis& basis, Estimates coefficients, const Covariances& covariances);

/// Whether the default puts a variable's fit under the prior: with under 10 observations a coefficient, or
/// 100 for a variable with scores whose edges were selected. The margin of a numeric one does not count.
bool is_thin_vertex(const WholeProblem& problem, const ScoreBasis& basis, VariableId v, double observations);

}  // namespace hopfit
