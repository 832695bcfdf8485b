#include "inference/missing/draw_missing.hpp"

#include <algorithm>
#include <optional>

#include "inference/ties.hpp"

namespace hopfit {

Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed) {
  const Graph graph(terms);
  const Graph ties = find_ties(terms, parameters, kStrongTie);
  std::optional<LinkedFactors> factors;
  if (ties.edge_count() > 0)
    factors.emplace(Model{{}, terms, {parameters.begin(), parameters.end()}, {}, {}});
  return run_chains({terms, parameters}, data.rows(), seed, [&](GibbsChains& chains, std::size_t block) {
    const std::vector<BlockPlane> missing = missing_values(data, block);
    chains.load(previous == nullptr ? data : *previous);
    chains.free_only(missing);
    if (previous == nullptr) chains.randomise();
    chains.sweep(std::min(sweeps, 1));
    chains.free_only(tied_values(graph, missing, missing));  // one sweep was exact for the others
    chains.sweep(sweeps - 1);
    if (factors) redraw_jointly(*factors, chains, tied_values(ties, missing, missing));
  });
}

}  // namespace hopfit
