#include "scores/contrasts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/winsorise.hpp"

namespace hopfit {
namespace {

// An indicator keeps the spread of an even split, so that a prior is as firm on a rare level as on others.
// A covariate's far values would make the prior firm, so they count for less.
Contrast scaled_contrast(Contrast contrast, std::span<const double> raw, std::span<const double> shares,
                         bool is_numeric = false) {
  constexpr double kLeastOfRange =
      1e-5;  // so that a step within the solver's tolerance is small in every row
  contrast.mean = std::inner_product(raw.begin(), raw.end(), shares.begin(), 0.0);
  const double deviation = deviation_of(raw, shares);
  const auto [least, most] = std::ranges::minmax(raw);
  const double range = most > least ? most - least : 1;
  const bool varies = deviation > 1e-6 * range;
  contrast.spread = contrast.level == 0 && varies ? deviation : range / 2;
  if (is_numeric && varies) {
    const std::vector<double> near = winsorised(raw);
    const double robust = deviation_of(near, shares);
    contrast.spread = std::max(robust, kLeastOfRange * range);
    if (robust > 0) contrast.typical = robust / contrast.spread;
    contrast.drag = std::abs(std::inner_product(near.begin(), near.end(), shares.begin(), -contrast.mean)) /
                    contrast.spread;
  }
  for (const double value : raw) contrast.values.push_back((value - contrast.mean) / contrast.spread);
  contrast.values.push_back(0);
  return contrast;
}

std::vector<Contrast> contrasts_of(VariableId v, const Variable& variable, std::span<const double> shares) {
  std::vector<Contrast> contrasts;
  if (is_scored(variable)) {
    contrasts.push_back(scaled_contrast({v}, variable.scores, shares, variable.scale == Scale::kNumeric));
    if (has_quadratic(variable))
      contrasts.push_back(scaled_contrast({v, 0, true}, quadratic_scores(variable.scores), shares));
    return contrasts;
  }
  for (std::size_t level = 1; level < variable.levels.size(); ++level) {
    std::vector<double> indicator(variable.levels.size());
    indicator[level] = 1;
    contrasts.push_back(scaled_contrast({v, static_cast<Level>(level)}, indicator, shares));
  }
  return contrasts;
}

}  // namespace

Contrasts::Contrasts(std::span<const Variable> variables, const Frequencies& frequencies) {
  for (VariableId v = 0; v < variables.size(); ++v)
    contrasts_.push_back(contrasts_of(v, variables[v], frequencies[v]));
}

std::vector<Feature> Contrasts::features(std::span<const VariableId> term) const {
  std::vector<Feature> features(1);
  Feature quadratic;
  for (const VariableId v : term) {
    std::vector<Feature> longer;
    for (const Feature& feature : features) {
      for (const Contrast& contrast : contrasts_[v]) {
        if (!contrast.is_quadratic) longer.emplace_back(feature).push_back(&contrast);
      }
    }
    features = std::move(longer);
    if (!contrasts_[v].empty() && contrasts_[v].back().is_quadratic)
      quadratic.push_back(&contrasts_[v].back());
  }
  if (term.size() == 2 && quadratic.size() == 2) features.push_back(std::move(quadratic));
  return features;
}

UnpackedRows::UnpackedRows(const Columns& columns, const Weighting& weighting) : weights(columns.rows(), 1) {
  for (std::size_t v = 0; v < columns.size(); ++v) {
    levels.push_back(columns[v].levels);
    std::ranges::replace(values.emplace_back(columns.unpack(v)), kMissingLevel,
                         static_cast<Level>(levels[v]));
  }
  if (!weighting.weights.empty()) std::copy_n(weighting.weights.begin(), weights.size(), weights.begin());
}

void UnpackedRows::multiply(const Contrast& contrast, std::size_t first, std::span<double> out) const {
  const Level* const at = &values[contrast.variable][first];
  const double* const table = contrast.values.data();
  for (std::size_t i = 0; i < out.size(); ++i) out[i] *= table[at[i]];
}

}  // namespace hopfit
