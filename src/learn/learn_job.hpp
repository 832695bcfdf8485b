#pragma once

#include <vector>

#include "structure/neighbourhood.hpp"

namespace hopfit {

/// Every vertex's neighbourhood, in batches on the session's threads and ranks.
std::vector<Neighbourhood> search_neighbourhoods(const Columns& columns, const RowWeights& weights,
                                                 const SearchRules& rules);

}  // namespace hopfit
