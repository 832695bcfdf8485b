#pragma once

#include "scores/scored_fit.hpp"

namespace hopfit {

/// fit_scores_by_vertex() on these rows, which may be a completion of the problem's.
ScoredFit fit_vertices(const WholeProblem& problem, const ScoreBasis& basis, const Columns& columns,
                       const Weighting& weighting, std::span<const Region> regions);

}  // namespace hopfit
