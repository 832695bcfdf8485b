#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/coding.hpp"
#include "model/model.hpp"

namespace hopfit {

struct Question {
  std::vector<Level> evidence;  ///< empty, or each variable's level, with kMissingLevel for the free ones
  bool most_probable = false;
  double max_cells = 0;  ///< of a junction tree
  std::uint64_t seed = 1;
};

struct Answer {
  enum class Source : std::uint8_t { kJunctionTree, kBeliefPropagation, kSampling };

  Source source = Source::kJunctionTree;  ///< of the marginals
  Frequencies marginals;
  std::optional<double> log_z;  ///< with the evidence clamped; absent if no estimate can be trusted
  double std_error = 0;         ///< of the sampled marginals, at most
  double disagreement = 0;      ///< the largest gap between those and belief propagation's
  bool reliable = true;         ///< false if sampling failed its own checks
  std::vector<Level> state;     ///< the most probable, if asked for; the best found, if not exact
  double state_log_weight = 0;  ///< log p(state | evidence) + log_z
};

/// Exact if the junction tree fits. Otherwise belief propagation's marginals are given only if sampling
/// confirms them. Throws InputError if the evidence is impossible.
Answer answer(const Model& model, const Question& question);

}  // namespace hopfit
