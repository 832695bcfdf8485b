#pragma once

#include <cstdint>

#include "data/dataset.hpp"

namespace hopfit {

struct Subsample {
  Columns columns;
  RowWeights weights;  ///< without strata, which may be left with one cluster each
};

/// A random share of the data, without replacement: of each stratum's clusters if there are clusters, and
/// otherwise each observation with that chance.
Subsample draw_share(const Columns& columns, const RowWeights& weights, double share, std::uint64_t seed);

}  // namespace hopfit
