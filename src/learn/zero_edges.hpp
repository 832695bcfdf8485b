#pragma once

#include "learn/learner.hpp"

namespace hopfit {

/// Impossible cells make their variables look dependent, so the search takes the edges among those as given.
/// This tests each of them against quasi-independence, by exact fits with and without it, and adds those that
/// pass the selection's threshold.
void select_zero_edges(const Learner& learner, Selection& selection);

}  // namespace hopfit
