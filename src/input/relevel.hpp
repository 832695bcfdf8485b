#pragma once

#include <span>
#include <string>

#include "data/dataset.hpp"
#include "hopfit/options.hpp"
#include "input/data_source.hpp"

// Data with its levels in another order. The columns are recoded as they are loaded. Throws InputError.
namespace hopfit {

/// Gives each variable the levels that --levels lists for its column. The data start at `first_row` of
/// `file`.
void declare_levels(Dataset& data, std::span<const ColumnId> columns, const DataSource& file,
                    const DataOptions& options, std::size_t first_row = 0);

/// Moves the level of each NAME=LEVEL in options.baselines to the front.
void choose_baselines(Dataset& data, const DataOptions& options);

/// The data with exactly these variables and levels.
/// Variable v is data.variables[sources[v]], read from `file`.
Dataset conform(Dataset data, std::span<const Variable> variables, std::vector<VariableId> sources,
                const DataSource& file, const DataOptions& options);

}  // namespace hopfit
