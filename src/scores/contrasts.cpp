#include "scores/contrasts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

// An indicator keeps the spread of an even split, so that a prior is as firm on a rare level as on others.
Contrast scaled_contrast(Contrast contrast, std::span<const double> raw, std::span<const double> shares) {
  contrast.mean = std::inner_product(raw.begin(), raw.end(), shares.begin(), 0.0);
  double variance = 0;
  for (std::size_t l = 0; l < raw.size(); ++l) variance += shares[l] * std::pow(raw[l] - contrast.mean, 2);
  const auto [least, most] = std::ranges::minmax(raw);
  const double range = most > least ? most - least : 1;
  const bool varies = std::sqrt(variance) > 1e-6 * range;
  contrast.spread = contrast.level == 0 && varies ? std::sqrt(variance) : range / 2;
  for (const double value : raw) contrast.values.push_back((value - contrast.mean) / contrast.spread);
  contrast.values.push_back(0);
  return contrast;
}

std::vector<Contrast> contrasts_of(VariableId v, const Variable& variable, std::span<const double> shares) {
  std::vector<Contrast> contrasts;
  if (is_scored(variable)) {
    contrasts.push_back(scaled_contrast({v}, variable.scores, shares));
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
