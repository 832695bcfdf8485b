#pragma once

#include <cstdint>
#include <vector>

#include "data/weighting.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// One margin's cells, last variable fastest, as shares.
struct MarginPair {
  std::vector<VariableId> variables;
  std::vector<double> fitted;
  std::vector<double> observed{};
  double rows = 0;  ///< the weight of those that have all its variables
};

struct MarginCheck {
  std::vector<MarginPair> margins;
  std::size_t chains = 0;  ///< behind the fitted margins; none if those are exact
  bool partial = false;    ///< some margins were left out, to bound the time

  /// A cell's observed less its fitted share, in standard errors of the rows and the chains.
  double deviation(const MarginPair& margin, std::size_t cell) const;
};

/// The margins of the variables and of the generators, in the data and under the model.
///
/// They are exact if a junction tree of `max_cells` holds the model. Otherwise they come from a Sampler.
MarginCheck check_margins(const Distribution& model, const Dataset& data, const Weighting& weighting,
                          double max_cells, std::uint64_t seed);

}  // namespace hopfit
