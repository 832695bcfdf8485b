#pragma once

#include <cstdint>

#include "data/weighting.hpp"

namespace hopfit {

/// Some of the data's rows, each in proportion to its weight. They are spread evenly through the file, and
/// then shuffled. The columns are read a few at a time.
Columns starting_rows(const Dataset& data, const Weighting& weighting, std::size_t count, std::uint64_t seed);

}  // namespace hopfit
