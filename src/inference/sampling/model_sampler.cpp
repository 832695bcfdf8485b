#include "inference/sampling/model_sampler.hpp"

#include "inference/impossible.hpp"

namespace hopfit {
namespace {

// A wide pilot tries eight times as many starts.
Sampler thorough_sampler(const Model& model, GibbsChains examples) {
  constexpr double kQuickSweep = 5e4;
  examples.randomise();
  const bool is_wide = examples.conditionals().sweep_cost() <= kQuickSweep;
  return {model.terms, model.parameters, examples, Effort::thorough(),
          is_wide ? kBlockRows : GibbsChains::kNarrow};
}

}  // namespace

ModelSampler::ModelSampler(const Model& model, std::span<const Level> evidence, std::uint64_t seed)
    : evidence_(evidence.begin(), evidence.end()),
      seed_(seed),
      softened(without_impossible_cells(model)),
      conditionals(softened.terms, softened.parameters),
      sampler(thorough_sampler(softened, chains(3))),
      mixing(measure_mixing(sampler, chains(0))) {}

GibbsChains ModelSampler::chains(std::uint64_t purpose) const {
  GibbsChains block(conditionals, seed_ ^ purpose << 56, 0);
  block.clamp(evidence_);
  return block;
}

}  // namespace hopfit
