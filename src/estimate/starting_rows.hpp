#pragma once

#include <cstdint>
#include <span>

#include "data/weighting.hpp"

namespace hopfit {

/// One block of the data's rows, for Gibbs chains to start from: each in proportion to its weight, spread
/// evenly through the file. Only the columns `variables` are read, a few at a time.
Columns starting_rows(const Dataset& data, const Weighting& weighting, std::span<const VariableId> variables,
                      std::uint64_t seed);

}  // namespace hopfit
