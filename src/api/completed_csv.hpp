#pragma once

#include <filesystem>
#include <vector>

#include "hopfit/options.hpp"
#include "input/loaded_data.hpp"
#include "use/counted_draws.hpp"

namespace hopfit {

/// A copy of the CSV file of `source`, other columns included, with the values that `loaded` misses filled
/// in.
void write_completed_csv(const std::filesystem::path& path, const DataOptions& source,
                         const LoadedData& loaded, const CompletedRows& completed);

}  // namespace hopfit
