#include "inference/sampling/model_sampler.hpp"

#include "inference/impossible.hpp"

namespace hopfit {

ModelSampler::ModelSampler(const Distribution& model, std::span<const Level> evidence, std::uint64_t seed)
    : evidence_(evidence.begin(), evidence.end()),
      seed_(seed),
      softened(without_impossible_cells(model)),
      conditionals(softened.terms, softened.parameters),
      sampler(Sampler::thorough(softened.terms, softened.parameters, chains(3))),
      mixing(measure_mixing(sampler, chains(0))) {}

GibbsChains ModelSampler::chains(std::uint64_t purpose) const {
  GibbsChains block(conditionals, seed_ ^ purpose << 56, 0);
  block.clamp(evidence_);
  return block;
}

}  // namespace hopfit
