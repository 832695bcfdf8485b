#pragma once

#include <cstdint>

#include "data/columns.hpp"
#include "model/distribution.hpp"

namespace hopfit {

struct CompletionRequest {
  bool draw = false;  ///< a row's missing values jointly, instead of each one's most probable level
  int sweeps = 0;
  double max_cells = 0;
  std::uint64_t seed = 0;
};

struct Completion {
  Columns columns;
  std::size_t approximate_rows = 0;  ///< filled by Gibbs sampling
};

/// Fills each row's missing values given its observed ones: exactly, unless a gap's junction tree costs far
/// more than the sweeps. With impossible cells it is always exact, and the most probable levels are chosen
/// jointly.
Completion complete_rows(const Distribution& model, const Columns& data, const CompletionRequest& request);

}  // namespace hopfit
