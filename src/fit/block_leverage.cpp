#include "fit/block_leverage.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sandwich.hpp"
#include "model/scale.hpp"
#include "scores/basis.hpp"

namespace hopfit {

namespace {

// By term. `parameters_of` gives those in one of a variable's logits.
template <class Count>
std::vector<double> kept_shares(const TermSet& terms, const Weighting& weighting, const Estimates& estimates,
                                const Count& parameters_of) {
  constexpr double kMostLeverage = 1.0 / 3;  // beyond it the prior does much of the work
  constexpr double kMostLost = 0.2;
  const double inflation = std::pow(std::fmax(typical_growth(estimates.regions), 1), 2);
  const double worth = weighting.total() / inflation;
  const double block = weighting.total() / static_cast<double>(weighting.design.size());
  const double within = 1 - std::min((inflation - 1 / inflation) / (4 * block), kMostLost);
  std::vector<double> kept(terms.size(), 1);
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    const double leverage = std::min(parameters_of(v) / worth, kMostLeverage);
    for (const TermId t : terms.containing(v)) kept[t] = std::min(kept[t], within * (1 - leverage));
  }
  return kept;
}

template <class Layout>
double widen_errors(const Layout& layout, std::span<const double> kept, Estimates& estimates) {
  double logs = 0;
  for (TermId t = 0; t < kept.size(); ++t) {
    for (std::size_t j = layout.offset(t); j < layout.offset(t + 1); ++j) estimates.std_errors[j] /= kept[t];
    logs -= std::log(kept[t]) / static_cast<double>(kept.size());
  }
  return std::exp(logs);
}

double logits_of(const TermSet& terms, VariableId v) { return std::max(terms.levels(v) - 1, 1U); }

}  // namespace

double allow_for_leverage(const TermSet& terms, const Weighting& weighting, Estimates& estimates) {
  const auto parameters_of = [&](VariableId v) {
    return static_cast<double>(terms.parameters_with(v)) / logits_of(terms, v);
  };
  return widen_errors(terms, kept_shares(terms, weighting, estimates, parameters_of), estimates);
}

double allow_for_leverage(std::span<const Variable> variables, const ScoreBasis& basis,
                          const Weighting& weighting, Estimates& estimates, Estimates& coefficients) {
  const TermSet& terms = basis.terms;
  const auto parameters_of = [&](VariableId v) {
    double slopes = 0;
    for (const TermId t : terms.containing(v)) {
      if (terms[t].size() > 1) slopes += static_cast<double>(basis.offset(t + 1) - basis.offset(t));
    }
    return 1 + slopes / (is_scored(variables[v]) ? 1 : logits_of(terms, v));
  };
  const std::vector<double> kept = kept_shares(terms, weighting, estimates, parameters_of);
  widen_errors(basis, kept, coefficients);
  return widen_errors(terms, kept, estimates);
}

}  // namespace hopfit
