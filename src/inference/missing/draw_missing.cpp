#include "inference/missing/draw_missing.hpp"

#include <algorithm>

#include "inference/sampling/sampler.hpp"
#include "inference/ties.hpp"

namespace hopfit {

Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed) {
  const Graph graph(terms);
  return run_chains({terms, parameters}, data.rows(), seed, [&](GibbsChains& chains, std::size_t block) {
    const std::vector<BlockPlane> missing = missing_values(data, block);
    chains.load(previous == nullptr ? data : *previous);
    chains.free_only(missing);
    if (previous == nullptr) chains.randomise();
    chains.sweep(std::min(sweeps, 1));
    const std::vector<BlockPlane> adjoining = tied_values(graph, missing, missing);
    if (sweeps < 2 || std::ranges::none_of(adjoining, &BlockPlane::any)) return;
    chains.free_only(adjoining);  // one sweep was exact for the others
    const Sampler sampler(terms, parameters, chains, Effort::brisk(chains.conditionals(), sweeps));
    if (previous == nullptr) sampler.place(chains, Sampler::Start::kIndependent);
    sampler.sweep(chains, sweeps - 1);
  });
}

}  // namespace hopfit
