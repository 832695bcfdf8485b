#pragma once

#include <vector>

#include "structure/search_data.hpp"

namespace hopfit {

/// A variable that follows from another in all but a handful of observations: a duplicate, a recoding or a
/// grouping of its levels. Given the one, the other has nothing left to explain, so neither would find their
/// common neighbours.
struct CopiedVariable {
  VariableId copy, source;
};

/// Those among the ends of the edges in `terms`. None is hidden yet or has a required edge to a third
/// variable, and no source is a copy.
std::vector<CopiedVariable> find_copies(const Generators& terms, const Columns& columns,
                                        const Weighting& weighting, const SearchRules& rules);

/// Where searches are dear and pairs few, it pays to look for copies first. Returns the variables that such a
/// look shows to be neither a copy nor a source, or none if it finds no copy.
std::vector<VariableId> clear_of_copies(const Columns& columns, const Weighting& weighting,
                                        const SearchRules& rules);

}  // namespace hopfit
