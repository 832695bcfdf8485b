#include "fit/block_leverage.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sandwich.hpp"

namespace hopfit {

double allow_for_leverage(const TermSet& terms, double observations, Estimates& estimates) {
  constexpr double kMostLeverage = 1.0 / 3;  // beyond it the prior does much of the work
  const double worth = observations / std::pow(std::fmax(typical_growth(estimates.regions), 1), 2);
  std::vector<double> leverages(terms.variable_count());
  for (VariableId v = 0; v < leverages.size(); ++v) {
    const double parameters =
        static_cast<double>(terms.parameters_with(v)) / std::max(terms.levels(v) - 1, 1U);
    leverages[v] = std::min(parameters / worth, kMostLeverage);
  }
  double logs = 0;
  for (TermId t = 0; t < terms.size(); ++t) {
    double kept = 1;
    for (const VariableId v : terms[t]) kept = std::min(kept, 1 - leverages[v]);
    for (std::size_t j = terms.offset(t); j < terms.offset(t + 1); ++j) estimates.std_errors[j] /= kept;
    logs -= std::log(kept) / static_cast<double>(terms.size());
  }
  return std::exp(logs);
}

}  // namespace hopfit
