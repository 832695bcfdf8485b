#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/weighting.hpp"
#include "inference/gibbs_chains.hpp"
#include "model/model_part.hpp"

namespace hopfit {

/// The part of a model that checks by simulation look at, renumbered from 0.
///
/// Up to 1,024 variables that is all of it. Beyond, it is patches of 256 variables with their borders. They
/// cover a sixteenth of the graph, but there are at least two.
struct PatchModel : ModelPart {
  PatchModel(const TermSet& whole, std::span<const double> all_parameters, std::size_t most_patches = 64);

  /// 512 chains that start at rows of the data, with the borders held there. `conditionals` are this model's.
  GibbsChains chains_from_data(const FullConditionals& conditionals, const Dataset& data,
                               const Weighting& weighting, std::uint64_t seed) const;
};

}  // namespace hopfit
