#pragma once

#include <vector>

#include "estimate/whole/piece_likelihood.hpp"

namespace hopfit {

/// Climbs the likelihood of the observed values from zero: first by rounds of EM, and then, since those slow
/// down near the top, by quasi-Newton steps. Leaves `point` evaluated and `completed` chosen as the counts.
/// Returns the objective at the start, after each round and at the end.
std::vector<double> climb_by_em(PieceLikelihood& likelihood, GaussianPrior* prior, TableCounts& completed,
                                Maximiser& maximiser, Point& point);

}  // namespace hopfit
