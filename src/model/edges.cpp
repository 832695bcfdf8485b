#include "model/edges.hpp"

#include <cmath>
#include <numeric>

#include "model/coding.hpp"

namespace hopfit {

std::vector<EdgeStrength> edge_strengths(const Distribution& model) {
  std::vector<double> centred = model.parameters;
  centre(model.terms, uniform_frequencies(model.terms), centred);
  std::vector<EdgeStrength> edges;
  std::vector<double> table;
  for (TermId t = 0; t < model.terms.size(); ++t) {
    const auto term = model.terms[t];
    if (term.size() != 2) continue;
    if (model.terms.parameter_count(t) == 1) {
      const double theta = centred[model.terms.offset(t)];  // each of the four cells is +-theta / 4
      edges.push_back({term[0], term[1], std::abs(theta) / 2, (theta > 0 ? 1 : 0) - (theta < 0 ? 1 : 0)});
    } else {
      sum_to_zero_table(model.terms, t, centred, table);
      const double squares = std::inner_product(table.begin(), table.end(), table.begin(), 0.0);
      edges.push_back({term[0], term[1], std::sqrt(squares), std::nullopt});
    }
  }
  return edges;
}

}  // namespace hopfit
