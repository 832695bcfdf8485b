#pragma once

#include <vector>

#include "structure/neighbourhood.hpp"

namespace hopfit {

/// The neighbourhoods of the vertices from `first` to before `last`, where edges are products of the scores
/// that the rules give. Each round screens the other variables, expands the likelihood to second order in the
/// neighbours and the likeliest others, and adds and drops edges stepwise within that expansion.
std::vector<Neighbourhood> search_by_scores(const SearchData& data, VariableId first, VariableId last);

}  // namespace hopfit
