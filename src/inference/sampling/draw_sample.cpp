#include "inference/sampling/draw_sample.hpp"

#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"
#include "inference/impossible.hpp"
#include "inference/random.hpp"
#include "inference/sampling/model_sampler.hpp"

namespace hopfit {
namespace {

// Beyond this, looking for a junction tree takes longer than Gibbs sampling does.
constexpr std::size_t kManyVariables = 20'000;

std::optional<Sample> draw_exactly(const Distribution& model, const SampleRequest& request,
                                   double max_cells) {
  const Factors factors = condition(to_factors(model), request.evidence);
  const ExactInference exact(factors, max_cells);
  if (!exact.fits()) return std::nullopt;
  return Sample{exact.sample(request.rows, request.seed), std::nullopt, 0};
}

void require_possible(const Distribution& model, const Columns& columns) {
  for (std::size_t block = 0; block < block_count(columns.rows()); ++block) {
    if (!impossible_rows(model, columns, block).any()) continue;
    throw RunError(
        "some Gibbs chains never left the model's impossible cells; raise --memory to sample exactly, or "
        "raise --sweeps");
  }
}

}  // namespace

Sample draw_sample(const Distribution& model, const SampleRequest& request) {
  const bool large = model.terms.variable_count() > kManyVariables;
  if (auto sample = large ? std::nullopt : draw_exactly(model, request, request.max_cells)) return *sample;
  const ModelSampler prepared(model, request.evidence, random_bits(~request.seed, 0));
  const Mixing& mixing = prepared.mixing;
  if (!mixing.mixed) {
    if (auto sample = draw_exactly(model, request, std::max(request.max_cells, request.max_cells_unmixed)))
      return *sample;
    if (request.only_if_mixed) return {{}, mixing, 0};
  }
  const int sweeps = request.sweeps > 0 ? request.sweeps : mixing.sweeps();
  Columns columns =
      run_chains(prepared.conditionals, request.rows, request.seed, [&](GibbsChains& chains, std::size_t) {
        chains.clamp(request.evidence);
        prepared.sampler.start(chains);
        prepared.sampler.sweep(chains, sweeps);
      });
  require_possible(model, columns);
  return {std::move(columns), mixing, sweeps};
}

}  // namespace hopfit
