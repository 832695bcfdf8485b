#pragma once

#include <filesystem>
#include <vector>

#include "hopfit/options.hpp"
#include "io/dataset/loaded_data.hpp"

namespace hopfit {

/// Rows without missing values. Several may come from one row of the data, and then share its count.
struct CompletedRows {
  Columns columns;
  RowWeights weights;
  std::vector<std::size_t> origins;  ///< ascending
};

/// A copy of the CSV file of `source`, other columns included, with the values that `loaded` misses filled
/// in.
void write_completed_csv(const std::filesystem::path& path, const DataOptions& source,
                         const LoadedData& loaded, const CompletedRows& completed);

}  // namespace hopfit
