#pragma once

#include <cstdint>
#include <vector>

#include "data/margins.hpp"
#include "estimate/merge.hpp"
#include "region/region_chooser.hpp"

// Which components the default fits exactly. Like the regions, that follows from a model of the cost, and
// never from a clock or the number of ranks.
namespace hopfit {

enum class Route : std::uint8_t {
  kRegions,
  kExact,
  kExactUnderPrior,  ///< its data are thin, so its regions would have had the default prior
};

struct Routes {
  std::vector<Route> of;  ///< by variable
  /// Some exact component has fewer observations than cells, and few for its parameters. If it has no
  /// maximum, the limits of the likelihood would predict badly.
  bool is_sparse = false;

  std::vector<bool> on(Route route) const;
  bool has(Route route) const;
};

/// A model and its data, as far as the choice depends on them.
struct RouteProblem {
  const RegionRules& rules;
  const Dataset& data;
  const Weighting& weighting;
  const ColumnSummary& summary;
  const EstimatorOptions& options;
  bool needs_em;  ///< the regions would
};

/// Exact where that costs no more than the local fits, or some 50 ms for the whole model; or 3 s, in place of
/// stochastic EM. Never where standard errors would be lost.
Routes cheap_routes(const RouteProblem& problem);

/// Exact for as many of the components that `fail` as some 3 s pay for. `regions` say which had thin data.
Routes remedial_routes(const RouteProblem& problem, const std::vector<bool>& fail,
                       std::span<const RegionOutcome> regions);

}  // namespace hopfit
