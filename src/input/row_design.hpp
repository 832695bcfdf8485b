#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/data.hpp"
#include "input/data_source.hpp"
#include "text/string_pool.hpp"

// Clusters, strata and serial dependence, from the options and the data. Throws InputError.
namespace hopfit {

/// Numbers the labels of a column of clusters or strata, which may have any number of them.
class LabelNumbers {
 public:
  explicit LabelNumbers(const DataOptions& options) { options_.na = options.na; }
  /// Nothing for a missing value.
  std::optional<std::uint32_t> of(std::string_view label);

 private:
  DataOptions options_;
  StringPool labels_;
};

inline constexpr std::string_view kMissingCluster =
    "is missing, but every row needs its cluster and stratum; fill it in, or leave the row out";

/// Those numbers for a data frame's column.
std::vector<std::uint32_t> label_numbers(const ColumnView& column, std::size_t rows,
                                         const DataOptions& options);

/// Renumbers the clusters and strata that were read, so that one label in two strata is two clusters, and
/// checks that there are enough. Without clusters, it decides whether the rows are serial, and if so makes
/// blocks of them the clusters.
void settle_dependence(LoadedData& loaded, const DataSource& source, std::span<const ColumnId> variables,
                       Dependence asked);

}  // namespace hopfit
