#pragma once

#include "model/model_part.hpp"

namespace hopfit {

/// The part of a model that is searched for absent edges, renumbered from 0.
///
/// Up to 1,024 variables that is all of it. Beyond, it is patches of 256 variables with their borders. They
/// cover a sixteenth of the graph, but there are at least two.
struct PatchModel : ModelPart {
  PatchModel(const TermSet& whole, std::size_t most_patches);
};

}  // namespace hopfit
