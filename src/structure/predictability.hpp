#pragma once

#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// For each variable, the share of its entropy that the model's p(it | its neighbours) removes in new rows,
/// from 0 to 1. NaN if it does not vary in the rows that have it and all its neighbours.
///
/// `fitted_parameters` counts, by variable, the parameters of its interactions that these very rows decided:
/// zeros for rows that were held out. On average each makes the rows that it was fitted to likelier than new
/// ones by one nat (Akaike), or by the design effect if rows depend on each other, and that is taken off.
std::vector<double> predictabilities(const Distribution& model, const Columns& columns,
                                     const RowWeights& weights, std::span<const double> fitted_parameters);

}  // namespace hopfit
