#include "scores/basis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

// Calls visit(subterm, its contrasts, the product of `left_out` over the others) for each non-empty subset.
template <class LeftOut, class Visit>
void for_each_subset(const TermSet& terms, const Feature& feature, const LeftOut& left_out,
                     const Visit& visit) {
  Feature kept;
  std::vector<VariableId> variables;
  for (std::uint32_t subset = 1; subset < 1U << feature.size(); ++subset) {
    kept.clear();
    variables.clear();
    double factor = 1;
    for (std::size_t i = 0; i < feature.size(); ++i) {
      if ((subset >> i & 1) == 0) {
        factor *= left_out(*feature[i]);
        continue;
      }
      kept.push_back(feature[i]);
      variables.push_back(feature[i]->variable);
    }
    if (factor != 0) visit(terms.find(variables), kept, factor);
  }
}

// Calls visit(index, value) where the product of the contrasts' rises from their baselines is not zero.
template <class Visit>
void for_each_rise(std::span<const Contrast* const> contrasts, std::size_t index, double value,
                   const Visit& visit) {
  if (contrasts.empty()) return visit(index, value);
  const std::vector<double>& values = contrasts[0]->values;
  const std::size_t rises = values.size() - 2;
  for (std::size_t l = 0; l < rises; ++l) {
    if (values[l + 1] != values[0])
      for_each_rise(contrasts.subspan(1), index * rises + l, value * (values[l + 1] - values[0]), visit);
  }
}

}  // namespace

std::vector<double> LinearMap::times(std::span<const double> x) const {
  std::vector<double> y(rows.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (const auto& [column, value] : rows[i]) y[i] += value * x[column];
  }
  return y;
}

std::vector<double> LinearMap::transposed_times(std::span<const double> y) const {
  std::vector<double> x(columns);
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (const auto& [column, value] : rows[i]) x[column] += value * y[i];
  }
  return x;
}

// Each contrast is its baseline's value plus a rise.
template <class Add>
void ScoreBasis::expand_to_parameters(TermId term, std::size_t coefficient, const Add& add) const {
  if (terms[term].size() == 1) return add(terms.offset(term) + coefficient - offset(term), 1.0);
  for_each_subset(
      terms, features_[coefficient], [](const Contrast& contrast) { return contrast.values[0]; },
      [&](TermId subterm, const Feature& kept, double factor) {
        for_each_rise(kept, 0, factor,
                      [&](std::size_t index, double value) { add(terms.offset(subterm) + index, value); });
      });
}

template <class Add>
void ScoreBasis::expand_to_raw(TermId term, std::size_t coefficient, const Add& add) const {
  if (terms[term].size() == 1) return;
  for_each_subset(
      terms, features_[coefficient],
      [](const Contrast& contrast) { return -contrast.mean / contrast.spread; },
      [&](TermId subterm, const Feature& kept, double factor) {
        if (kept.size() == 1) return;
        std::size_t index = 0;
        for (const Contrast* contrast : kept) {
          factor /= contrast->spread;
          if (contrast->level > 0)
            index = index * (terms.levels(contrast->variable) - 1) + contrast->level - 1;
        }
        add(subterm == term ? coefficient : offset(subterm) + index, factor);
      });
}

ScoreBasis::ScoreBasis(std::span<const Variable> variables, const TermSet& model_terms,
                       const Frequencies& shares)
    : terms(model_terms), frequencies(shares), contrasts_(variables, shares), offsets_{0} {
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms[t].size() == 1) {
      features_.resize(features_.size() + terms.parameter_count(t));
    } else {
      std::ranges::move(contrasts_.features(terms[t]), std::back_inserter(features_));
    }
    offsets_.push_back(features_.size());
  }
  distances_.resize(size());
  reaches_.resize(variables.size());
  for (VariableId v = 0; v < variables.size(); ++v) {
    if (variables[v].scale == Scale::kNumeric && terms.levels(v) > 1) measure_covariate(v);
  }
  const auto map_of = [&](std::size_t rows, const auto& expand) {
    const auto list = [&](const auto& add) {
      for (TermId t = 0; t < terms.size(); ++t) {
        for (std::size_t j = offset(t); j < offset(t + 1); ++j)
          expand(t, j, [&](std::size_t row, double value) { add(row, LinearMap::Entry{j, value}); });
      }
    };
    return LinearMap{Ragged<LinearMap::Entry>::grouped(rows, list), size()};
  };
  to_parameters = map_of(terms.parameter_count(),
                         [&](TermId t, std::size_t j, const auto& add) { expand_to_parameters(t, j, add); });
  to_raw = map_of(size(), [&](TermId t, std::size_t j, const auto& add) { expand_to_raw(t, j, add); });
  to_centred_ = map_of(terms.parameter_count(), [&](TermId t, std::size_t j, const auto& add) {
    expand_to_parameters(t, j, [&](std::size_t row, double value) {
      if (row - terms.offset(t) < terms.parameter_count(t)) add(row, value);
    });
  });
}

std::vector<std::size_t> ScoreBasis::all() const {
  std::vector<std::size_t> coefficients(size());
  std::iota(coefficients.begin(), coefficients.end(), 0);
  return coefficients;
}

void ScoreBasis::measure_covariate(VariableId v) {
  const Contrast& score = contrasts_.of(v)[0];
  for (std::size_t l = 1; l < terms.levels(v); ++l)
    distances_[main_effect(v) + l - 1] += std::abs(score.values[l] - score.values[0]);
  for (const double value : score.values) reaches_[v] = std::max(reaches_[v], std::abs(value));
  if (score.drag < 1) return;
  for (const VariableId w : graph.neighbours(v)) {
    for (std::size_t l = 1; l < terms.levels(w); ++l) distances_[main_effect(w) + l - 1] += score.drag;
  }
}

void ScoreBasis::evaluate(const UnpackedRows& rows, std::size_t first, std::size_t count, double* out) const {
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t j = offset(t); j < offset(t + 1); ++j) {
      const std::span column(out + j * count, count);
      std::ranges::fill(column, 1);
      for (const Contrast* contrast : features_[j]) rows.multiply(*contrast, first, column);
      if (!features_[j].empty()) continue;
      const VariableId v = terms[t][0];
      const std::size_t level = j - offset(t) + 1;
      for (std::size_t i = 0; i < count; ++i)
        column[i] = (rows.values[v][first + i] == level ? 1 : 0) - frequencies[v][level];
    }
  }
}

// Multiplies by the inverse of C'C, where C is to_centred_. Only a quadratic feature shares its cells.
void ScoreBasis::solve_gram(std::span<double> vector) const {
  std::vector<double> squares(size());
  std::vector<double> with_previous(size());
  for (std::size_t i = 0; i < to_centred_.rows.size(); ++i) {
    const auto row = to_centred_.rows[i];
    for (const auto& [column, value] : row) squares[column] += value * value;
    if (row.size() == 2) with_previous[row[1].column] += row[0].value * row[1].value;
  }
  for (std::size_t j = size(); j-- > 0;) {
    if (with_previous[j] != 0) {
      const double share = with_previous[j] / squares[j - 1];
      vector[j] -= share * vector[j - 1];
      squares[j] -= share * with_previous[j];
    }
    vector[j] /= squares[j];
    if (with_previous[j] != 0) vector[j - 1] -= with_previous[j] * vector[j];
  }
}

// The contrasts are centred, so in centred coding each term has only its own coefficients.
std::vector<double> ScoreBasis::coefficients_of(std::span<const double> parameters) const {
  std::vector<double> centred(parameters.begin(), parameters.end());
  centre(terms, frequencies, centred);
  std::vector<double> coefficients = to_centred_.transposed_times(centred);
  solve_gram(coefficients);
  return coefficients;
}

std::vector<double> ScoreBasis::as_parameter_gradient(std::vector<double> gradient) const {
  solve_gram(gradient);
  std::vector<double> result = to_centred_.times(gradient);
  uncentre_gradient(terms, frequencies, result);
  return result;
}

}  // namespace hopfit
