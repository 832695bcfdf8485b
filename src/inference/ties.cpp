#include "inference/ties.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {

double term_strength(const TermSet& terms, std::span<const double> parameters, TermId term) {
  double strength = 0;
  for (std::size_t j = terms.offset(term); j < terms.offset(term + 1); ++j)
    strength = std::max(strength, std::abs(parameters[j]));
  return strength;
}

Graph find_ties(const TermSet& terms, std::span<const double> parameters, double strength) {
  Ragged<VariableId> tied;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (term_strength(terms, parameters, t) > strength) tied.push_back(terms[t]);
  }
  return {terms.variable_count(), tied};
}

std::vector<BlockPlane> tied_values(const Graph& ties, std::vector<BlockPlane> open,
                                    std::span<const BlockPlane> partners) {
  for (VariableId v = 0; v < open.size(); ++v) {
    BlockPlane tied{};
    for (const VariableId w : ties.neighbours(v)) tied = tied | partners[w];
    open[v] = open[v] & tied;
  }
  return open;
}

}  // namespace hopfit
