#pragma once

#include <cstdint>
#include <vector>

#include "hopfit/use.hpp"
#include "model/coding.hpp"
#include "model/distribution.hpp"

namespace hopfit {

struct Question {
  std::vector<Level> evidence;  ///< empty, or each variable's level, with kMissingLevel for the free ones
  bool most_probable = false;
  double max_cells = 0;  ///< of a junction tree
  std::uint64_t seed = 1;
  std::span<const VariableId> joint{};  ///< distinct variables whose joint distribution is wanted
};

struct Answer : QueryOutcome {
  Frequencies marginals;
  std::vector<Level> state;         ///< the most probable, if asked for; the best found, if not exact
  std::vector<double> exact_joint;  ///< the last variable fastest; empty if its junction tree is too large
};

/// Exact if the junction tree fits. Otherwise belief propagation's marginals are given only if sampling
/// confirms them. Throws InputError if the evidence is impossible.
Answer answer(const Distribution& model, const Question& question);

}  // namespace hopfit
