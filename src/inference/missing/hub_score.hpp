#pragma once

#include <map>
#include <span>

#include "inference/sampling/gibbs_chains.hpp"
#include "inference/score_kernels.hpp"

namespace hopfit {

/// A value with very many missing neighbours sets their mode, so draws of them given that value say nothing
/// of its other levels. If the `large` gaps have up to four such hubs beside them, this anneals the `missing`
/// values under each level, and gives log p(the hub's value | the other observed values). It is NaN in the
/// rows that do not need it.
std::map<VariableId, BlockValues> score_hubs(const TermSet& terms, std::span<const double> parameters,
                                             GibbsChains& rows, std::span<const BlockPlane> missing,
                                             std::span<const BlockPlane> large);

}  // namespace hopfit
