#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/columns.hpp"
#include "inference/sampling/mixing.hpp"
#include "model/distribution.hpp"

namespace hopfit {

struct SampleRequest {
  std::size_t rows = 0;
  std::uint64_t seed = 1;
  std::vector<Level> evidence;   ///< empty, or each variable's level, with kMissingLevel for those to draw
  double max_cells = 0;          ///< of a junction tree
  int sweeps = 0;                ///< for Gibbs sampling; zero leaves it to the mixing diagnostic
  double max_cells_unmixed = 0;  ///< a larger limit, for when Gibbs chains do not mix
  bool only_if_mixed = false;    ///< return no rows rather than those of such chains
};

struct Sample {
  Columns columns;
  std::optional<Mixing> mixing;  ///< absent when the draws are exact
  int sweeps = 0;
};

/// Independent rows: exact draws where the junction tree fits, and otherwise one Gibbs chain a row.
Sample draw_sample(const Distribution& model, const SampleRequest& request);

}  // namespace hopfit
