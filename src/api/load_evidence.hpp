#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hopfit/use.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// Each variable's level in the evidence, or kMissingLevel. Throws InputError.
std::vector<Level> load_evidence(const EvidenceOptions& options, const Distribution& model);

/// A sentence for a summary.
std::string describe_evidence(std::span<const std::pair<std::string, std::string>> evidence);

}  // namespace hopfit
