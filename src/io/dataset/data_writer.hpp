#pragma once

#include <filesystem>
#include <span>

#include "data/dataset.hpp"

namespace hopfit {

/// A header, then a line a row. Counts and survey weights, if any, follow as the columns count and weight.
/// Throws RunError.
void write_data_csv(const std::filesystem::path& path, std::span<const Variable> variables,
                    const Columns& columns, const RowWeights& weights = {});

}  // namespace hopfit
