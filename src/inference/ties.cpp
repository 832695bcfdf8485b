#include "inference/ties.hpp"

#include <algorithm>
#include <cmath>

#include "inference/missing/gap_inference.hpp"

namespace hopfit {

Graph find_ties(const TermSet& terms, std::span<const double> parameters, double strength) {
  const auto strong = [&](double parameter) { return std::abs(parameter) > strength; };
  Ragged<VariableId> tied;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (std::ranges::any_of(parameters.subspan(terms.offset(t), terms.parameter_count(t)), strong))
      tied.push_back(terms[t]);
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

void redraw_jointly(const LinkedFactors& factors, GibbsChains& rows, std::vector<BlockPlane> open) {
  GapInference inference;
  for (GapWalker gap(factors, rows, std::move(open)); gap.next();) {
    if (inference.solve(gap.given(), kMaxRedrawCells)) gap.fill(inference.draw(rows.next_seed()));
  }
}

}  // namespace hopfit
