#include "estimate/drift.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/patch_model.hpp"
#include "inference/mixing.hpp"
#include "inference/thaw.hpp"

namespace hopfit {
namespace {

// Every level's frequency among the chains, averaged over `looks` that lie `sweeps` apart.
std::vector<double> watch_frequencies(const TermSet& terms, GibbsChains& chains, const Thaw& thaw, int looks,
                                      int sweeps) {
  std::vector<double> frequencies;
  for (int look = 0; look < looks; ++look) {
    thaw.sweep(chains, sweeps);
    std::size_t i = 0;
    for (VariableId v = 0; v < terms.variable_count(); ++v) {
      if (look == 0) frequencies.resize(i + terms.levels(v));
      for (std::uint32_t level = 0; level < terms.levels(v); ++level) {
        frequencies[i++] += chains.at(v, level).count() / (double{kBlockRows} * looks);
      }
    }
  }
  return frequencies;
}

}  // namespace

Drift measure_drift(const TermSet& terms, std::span<const double> parameters, const Dataset& data,
                    const Weighting& weighting, std::uint64_t seed) {
  const PatchModel patch(terms, parameters);
  const FullConditionals conditionals(patch.terms, patch.parameters);
  GibbsChains chains = patch.chains_from_data(conditionals, data, weighting, seed);
  const Thaw thaw(patch.terms, patch.parameters, chains);
  const std::vector<double> before = watch_frequencies(patch.terms, chains, thaw, 1, 0);
  thaw.sweep(chains, 84);
  const std::vector<double> after = watch_frequencies(patch.terms, chains, thaw, 4, 4);

  // A frequency's variance is at most a quarter over the number of rows behind it.
  const double noise = largest_chance_deviation(before.size()) *
                       std::sqrt(0.25 * (1.5 / kBlockRows + 1 / weighting.observations));
  Drift drift;
  for (std::size_t v = 0, i = 0; v < patch.variables.size(); ++v) {
    for (const std::size_t end = i + patch.terms.levels(v); i < end; ++i) {
      const double change = std::abs(after[i] - before[i]);
      if (change > drift.largest)
        drift = {change, patch.variables[v], change > std::max(kCollapsedDrift, noise)};
    }
  }
  return drift;
}

}  // namespace hopfit
