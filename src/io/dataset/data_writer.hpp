#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "data/dataset.hpp"
#include "hopfit/options.hpp"

// Writers of complete data as CSV. They throw RunError.
namespace hopfit {

/// A header, then a line a row. Counts and survey weights, if any, follow as the columns count and weight.
void write_data_csv(const std::filesystem::path& path, std::span<const Variable> variables,
                    const Columns& columns, const RowWeights& weights = {});

/// A copy of the CSV file of `source`, other columns included, in which the cells that are missing from
/// `observed` hold their levels in `completed`.
void write_completed_csv(const std::filesystem::path& path, const DataOptions& source,
                         std::span<const VariableId> source_columns, std::span<const Variable> variables,
                         const Columns& observed, const Columns& completed);

}  // namespace hopfit
