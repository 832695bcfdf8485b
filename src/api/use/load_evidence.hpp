#pragma once

#include <vector>

#include "hopfit/use.hpp"
#include "model/model.hpp"

namespace hopfit {

/// Each variable's level in the evidence, or kMissingLevel. Throws InputError.
std::vector<Level> load_evidence(const EvidenceOptions& options, const Model& model);

}  // namespace hopfit
