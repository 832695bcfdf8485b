#pragma once

#include <cstdint>
#include <vector>

#include "data/aligned.hpp"
#include "data/columns.hpp"
#include "inference/conditional/covariance_tape.hpp"
#include "inference/conditional/pattern_keys.hpp"

namespace hopfit {

/// Buffer patterns as the kernels read them. Each plane has plane_words(count) words.
struct PatternPlanes {
  std::size_t count = 0;
  std::vector<Word> covariates;  ///< a plane for each of the buffer's covariates, and one for the constant
  std::vector<Word> allowed;     ///< a plane for each level of each interior variable; empty without clamps
  /// By pattern, then group: which of its factor's covariates holds, or its idle one. May be empty,
  /// unless a tape scatters.
  std::vector<std::uint16_t> holding;
  /// By stretch. The first few are kept for the next information matrix, and the others share a place.
  mutable std::vector<PatternKeys> keys;

  PatternKeys& keys_from(std::size_t first) const {
    constexpr std::size_t kKept = 16;
    const std::size_t place = std::min(first / PatternKeys::kStretch, kKept);
    if (place == kKept && keys.size() > kKept) keys.pop_back();
    return place < keys.size() ? keys[place] : keys.emplace_back(covariates.data(), count, first);
  }
};

/// One run of inference over all patterns. Outputs that are null are not computed.
struct ConditionalPass {
  const ConditionalPlan* plan;
  const PatternPlanes* patterns;
  const double* counts;      ///< padded with zeros like a plane
  const double* parameters;  ///< plan->parameter_count of them
  AlignedDoubles* memory;

  double* expected = nullptr;  ///< each parameter's expected count
  double* means = nullptr;     ///< by pattern, then feature: its probability times the count
  const CovarianceTape* tape = nullptr;
  double* sums = nullptr;  ///< the tape's, which must start at zero
};

/// Returns the sum over patterns of count * log Z(pattern), which is not finite if Z underflows.
double run_pass(const ConditionalPass& pass);

}  // namespace hopfit
