#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "data/columns.hpp"
#include "model/distribution.hpp"

// Small models worked out state by state, as the reference for inference and sampling.
namespace hopfit::testing {

/// A model whose variables and levels are named by their numbers,
/// with parameters from U(-strength, strength).
inline Distribution random_model(const std::vector<std::uint32_t>& levels, const Generators& generators,
                                 double strength, unsigned seed) {
  Distribution model;
  for (const std::uint32_t count : levels) {
    Variable& variable = model.variables.emplace_back(Variable{std::to_string(model.variables.size()), {}});
    for (std::uint32_t level = 0; level < count; ++level) variable.levels.push_back(std::to_string(level));
  }
  model.terms = TermSet::generated_by(levels, generators);
  std::mt19937 random(seed);
  model.parameters.resize(model.terms.parameter_count());
  for (double& parameter : model.parameters)
    parameter = std::uniform_real_distribution(-strength, strength)(random);
  return model;
}

/// Straight from the definition of baseline coding.
inline double log_weight(const Distribution& model, const std::vector<Level>& state) {
  for (const auto& [variables, cells] : model.impossible) {
    std::size_t cell = 0;
    for (const VariableId v : variables) cell = cell * model.terms.levels(v) + state[v];
    if (std::ranges::count(cells, cell) > 0) return -HUGE_VAL;
  }
  double sum = model.log_scale;
  for (TermId term = 0; term < model.terms.size(); ++term) {
    std::vector<Level> at;
    for (const VariableId v : model.terms[term]) at.push_back(state[v]);
    if (std::ranges::count(at, 0) == 0) sum += model.parameters[model.terms.parameter_at(term, at)];
  }
  return sum;
}

/// Every state that agrees with the evidence, with its probability.
struct Enumeration {
  explicit Enumeration(const Distribution& model, const std::vector<Level>& evidence = {}) {
    states.assign(1, {});
    for (VariableId v = 0; v < model.terms.variable_count(); ++v) {
      std::vector<std::vector<Level>> longer;
      for (const auto& state : states) {
        for (std::uint32_t level = 0; level < model.terms.levels(v); ++level) {
          if (!evidence.empty() && evidence[v] != kMissingLevel && evidence[v] != level) continue;
          longer.emplace_back(state).push_back(static_cast<Level>(level));
        }
      }
      states = std::move(longer);
    }
    for (const auto& state : states) probabilities.push_back(log_weight(model, state));
    const double largest = std::ranges::max(probabilities);
    double z = 0;
    for (double& p : probabilities) z += p = std::exp(p - largest);
    for (double& p : probabilities) p /= z;
    log_z = largest + std::log(z);
  }

  double marginal(VariableId v, Level level) const {
    double sum = 0;
    for (std::size_t s = 0; s < states.size(); ++s) sum += states[s][v] == level ? probabilities[s] : 0;
    return sum;
  }

  /// Pearson's chi-square of these rows, in standard deviations from its mean. Rare states are pooled.
  double misfit(const Columns& rows) const {
    std::vector<double> counts(states.size());
    std::vector<Level> state(rows.size());
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      for (std::size_t v = 0; v < rows.size(); ++v) state[v] = rows[v].at(row);
      const auto found = std::ranges::lower_bound(states, state);
      if (found == states.end() || *found != state || probabilities[found - states.begin()] == 0)
        return HUGE_VAL;
      ++counts[found - states.begin()];
    }
    double statistic = 0;
    double cells = 0;
    double observed = 0;
    double expected = 0;
    for (std::size_t s = 0; s < states.size(); ++s) {
      observed += counts[s];
      expected += probabilities[s] * static_cast<double>(rows.rows());
      if (expected < 10) continue;
      statistic += (observed - expected) * (observed - expected) / expected;
      ++cells;
      observed = expected = 0;
    }
    return std::abs(statistic - (cells - 1)) / std::sqrt(2 * cells);
  }

  std::vector<std::vector<Level>> states;  ///< ascending
  std::vector<double> probabilities;
  double log_z = 0;
};

}  // namespace hopfit::testing
