#include "estimate/whole/whole_moments.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/whole/term_table.hpp"

namespace hopfit {
namespace {

// The cells of a term's table that have all of `cell`'s non-baseline levels.
std::vector<std::uint32_t> cells_above(const TermSet& terms, TermId term, std::uint32_t cell) {
  std::vector<std::uint32_t> cells{cell};
  auto stride = static_cast<std::uint32_t>(terms.cell_count(term));
  for (const VariableId v : terms[term]) {
    stride /= terms.levels(v);
    if (cell / stride % terms.levels(v) != 0) continue;
    const std::size_t known = cells.size();
    for (std::size_t i = 0; i < known * (terms.levels(v) - 1); ++i) cells.push_back(cells[i] + stride);
  }
  return cells;
}

// A model takes one entry for a set of variables.
std::vector<ImpossibleCells> merged(std::span<const ImpossibleCells> impossible) {
  std::vector<ImpossibleCells> sets;
  for (const ImpossibleCells& set : impossible) {
    const auto same = std::ranges::find(sets, set.variables, &ImpossibleCells::variables);
    if (same == sets.end()) {
      sets.push_back(set);
    } else {
      same->cells.insert(same->cells.end(), set.cells.begin(), set.cells.end());
    }
  }
  return sets;
}

}  // namespace

WholeMoments::WholeMoments(const TermSet& terms, std::span<const ImpossibleCells> impossible)
    : model_{{}, terms, std::vector<double>(terms.parameter_count()), {}, {}, merged(impossible)},
      factors_(to_factors(model_)),
      inference_(factors_, kMostTreeCells) {}

// Calls visit(term, its factor). The generators' factors come last, in order.
template <class Visit>
void WholeMoments::for_each_generator(const Visit& visit) const {
  auto factor = static_cast<std::uint32_t>(factors_.scopes.size());
  for (TermId term = model_.terms.size(); term-- > 0;) {
    if (model_.terms.is_generator(term)) visit(term, --factor);
  }
}

CellFeatures WholeMoments::cell_features() const {
  struct Home {
    TermId term;
    std::uint32_t factor, cell;
  };
  std::vector<Home> homes(model_.parameters.size() + 1);
  for_each_generator([&](TermId term, std::uint32_t factor) {
    const TermTable table(model_.terms, term);
    for (std::uint32_t cell = 0; cell < table.parameters().size(); ++cell)
      homes[table.parameters()[cell]] = {term, factor, cell};
  });
  homes.pop_back();
  CellFeatures features;
  for (const Home& home : homes) {
    features.factors.push_back(home.factor);
    features.cells.push_back(cells_above(model_.terms, home.term, home.cell));
  }
  return features;
}

std::vector<double> WholeMoments::means_in(const Beliefs& beliefs) const {
  std::vector<double> means(model_.parameters.size() + 1);
  for_each_generator([&](TermId term, std::uint32_t factor) {
    const auto table = beliefs.of_factors[factor];
    TermTable(model_.terms, term).set_features({table.begin(), table.end()}, means);
  });
  means.pop_back();
  return means;
}

double WholeMoments::take(const double* parameters, double total, double* expected,
                          PaddedMatrix* information) {
  std::copy_n(parameters, model_.parameters.size(), model_.parameters.begin());
  factors_ = to_factors(model_);
  const CalibratedTree calibrated = inference_.beliefs(information != nullptr);
  const std::vector<double> means = means_in(calibrated);
  std::ranges::transform(means, expected, [&](double mean) { return total * mean; });
  if (information != nullptr) {
    PaddedMatrix& matrix = *information;
    add_feature_products(inference_.tree(), calibrated, cell_features(), matrix[0], matrix.stride());
    for (std::size_t f = 0; f < means.size(); ++f) {
      for (std::size_t g = f; g < means.size(); ++g)
        matrix[f][g] = total * (matrix[f][g] - means[f] * means[g]);
    }
  }
  return total * calibrated.log_z;
}

}  // namespace hopfit
