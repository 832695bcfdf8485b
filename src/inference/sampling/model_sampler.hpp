#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/sampling/mixing.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// A saved model made ready for sampling, given some evidence, with a measure of how its chains mix.
class ModelSampler {
 public:
  /// `evidence` is empty, or has each variable's level, with kMissingLevel for the free ones.
  ModelSampler(const Distribution& model, std::span<const Level> evidence, std::uint64_t seed);
  ModelSampler(const ModelSampler&) = delete;
  ModelSampler& operator=(const ModelSampler&) = delete;

  /// A block that holds the evidence. Each `purpose` has its own random numbers.
  GibbsChains chains(std::uint64_t purpose) const;

 private:
  std::vector<Level> evidence_;
  std::uint64_t seed_;

 public:
  const Distribution softened;  ///< without impossible cells
  FullConditionals conditionals;
  const Sampler sampler;
  const Mixing mixing;
};

}  // namespace hopfit
