#include "inference/sampling/model_sampler.hpp"

#include "inference/impossible.hpp"

namespace hopfit {
namespace {

GibbsChains randomised(GibbsChains chains) {
  chains.randomise();
  return chains;
}

// A wide pilot tries eight times as many starts.
std::size_t affordable_pilot(const FullConditionals& conditionals) {
  constexpr double kQuickSweep = 5e4;
  return conditionals.sweep_cost() <= kQuickSweep ? kBlockRows : GibbsChains::kNarrow;
}

}  // namespace

ModelSampler::ModelSampler(const Model& model, std::span<const Level> evidence, std::uint64_t seed)
    : evidence_(evidence.begin(), evidence.end()),
      seed_(seed),
      softened(without_impossible_cells(model)),
      conditionals(softened.terms, softened.parameters),
      sampler(softened.terms, softened.parameters, randomised(chains(3)), Effort::thorough(),
              affordable_pilot(conditionals)),
      mixing(measure_mixing(sampler, chains(0))) {}

GibbsChains ModelSampler::chains(std::uint64_t purpose) const {
  GibbsChains block(conditionals, seed_ ^ purpose << 56, 0);
  block.clamp(evidence_);
  return block;
}

}  // namespace hopfit
