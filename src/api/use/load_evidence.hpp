#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hopfit/use.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// Each variable's level in the evidence, or kMissingLevel. Throws InputError.
std::vector<Level> load_evidence(const EvidenceOptions& options, const Distribution& model);

/// Each variable that the evidence fixes, and its level.
std::vector<std::pair<std::string, std::string>> name_evidence(std::span<const Level> evidence,
                                                               const Distribution& model);

/// The same as a sentence for a summary.
std::string describe_evidence(std::span<const std::pair<std::string, std::string>> evidence);

}  // namespace hopfit
