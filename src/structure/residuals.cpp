#include "structure/residuals.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {
namespace {

// Rounding steps. One of half a residual's standard deviation adds 4% to a score's variance.
constexpr double kResidualStep = 0.5;
constexpr double kSpreadStep = 1.0 / 16;
constexpr std::size_t kFewRows = 2048;  // here precision costs little

// The chance that two draws differ, from the probabilities of all levels but the first.
double impurity(std::span<const double> probabilities) {
  double others = 0;
  double squares = 0;
  for (const double probability : probabilities) {
    others += probability;
    squares += probability * probability;
  }
  return std::max(others * (2 - others) - squares, 0.0);
}

}  // namespace

double score_variance(std::span<const double> scores, std::span<const double> probabilities) {
  double mean = 0;
  double square = 0;
  for (std::size_t level = 1; level < scores.size(); ++level) {
    const double score = scores[level] - scores[0];
    mean += probabilities[level - 1] * score;
    square += probabilities[level - 1] * score * score;
  }
  return square - mean * mean;
}

void Residuals::measure_spread(const VertexModel& model, std::span<const double> probabilities) {
  const std::size_t levels = model.free_levels();
  const std::span<const double> scores = model.data().scores(model.vertex());
  const double scale = 1 / impurity(model.data().frequencies[model.vertex()].subspan(1));
  by_pattern_.resize(probabilities.size() / levels);
  level_variances_.assign(levels, 0);
  total_spread = trend_variance = 0;
  for (std::size_t pattern = 0; pattern < by_pattern_.size(); ++pattern) {
    const std::span<const double> own = probabilities.subspan(pattern * levels, levels);
    const double count = model.pattern_weight(pattern);
    by_pattern_[pattern] = static_cast<float>(scale * impurity(own));
    total_spread += count * by_pattern_[pattern];
    trend_variance += count * score_variance(scores, own);
    for (std::size_t k = 0; k < levels; ++k) level_variances_[k] += count * own[k] * (1 - own[k]);
  }
  trend_variance /= total_spread;
}

void Residuals::assign_exactly(const VertexModel& model, std::span<const double> probabilities) {
  const SearchData& data = model.data();
  const auto weighted = [&](const auto& value) {
    std::vector<double> values(64 * data.words());
    for_each_row(model.rows(), data.words(),
                 [&](std::size_t row) { values[row] = data.weighting.weights[row] * value(row); });
    return values;
  };
  spread.assign_exactly(weighted([&](std::size_t row) { return by_pattern_[row_patterns_[row]]; }));
  by_level_.resize(model.free_levels());
  for (std::size_t k = 0; k < by_level_.size(); ++k) {
    const Word* const at_level = data.level_planes(model.vertex())[k];
    by_level_[k].assign_exactly(weighted([&](std::size_t row) {
      return (has_row(at_level, row) ? 1 : 0) - probabilities[row_patterns_[row] * by_level_.size() + k];
    }));
  }
}

void Residuals::assign(VertexModel& model) {
  const std::span<const double> probabilities = model.predict(row_patterns_);
  measure_spread(model, probabilities);
  model.data().has_uneven_weights ? assign_exactly(model, probabilities)
                                  : assign_rounded(model, probabilities);
  sum_all_planes(model.data());
  by_plane.push_back(0);
  sum(std::array{model.rows()}, totals);
}

void Residuals::assign_rounded(const VertexModel& model, std::span<const double> probabilities) {
  const SearchData& data = model.data();
  const std::size_t rows = 64 * data.words();
  const std::size_t levels = model.free_levels();
  const double* const weights = data.weighting.weights_from(0);
  row_weights_.assign(rows, 0);
  for_each_row(model.rows(), data.words(), [&](std::size_t row) {
    row_weights_[row] = weights == nullptr ? 1 : static_cast<float>(weights[row]);
  });
  const double used = sum_common_rows(std::array{model.rows()}, data.words(), nullptr);
  const double coarseness = rows <= kFewRows ? 1.0 / 256 : 1;
  values_.resize(rows);
  for (std::size_t row = 0; row < rows; ++row)
    values_[row] = row_weights_[row] * by_pattern_[row_patterns_[row]];
  spread.assign(values_, coarseness * kSpreadStep * total_spread / used);

  by_level_.resize(levels);
  at_level_.resize(rows);
  for (std::size_t k = 0; k < levels; ++k) {
    planes_to_keys(data.level_planes(model.vertex()).subspan(k, 1), data.words(), at_level_.data());
    for (std::size_t pattern = 0; pattern < by_pattern_.size(); ++pattern)
      by_pattern_[pattern] = static_cast<float>(probabilities[pattern * levels + k]);
    for (std::size_t row = 0; row < rows; ++row)
      values_[row] =
          row_weights_[row] * (static_cast<float>(at_level_[row]) - by_pattern_[row_patterns_[row]]);
    by_level_[k].assign(values_, coarseness * kResidualStep * std::sqrt(level_variances_[k] / used));
  }
}

void Residuals::sum_all_planes(const SearchData& data) {
  constexpr std::size_t kManyLevels = 6;  // fewer would leave most of a vector empty
  const Planes all = data.planes.items();
  if (by_level_.size() < kManyLevels || data.keyed.empty() || data.has_uneven_weights)
    return sum(all, by_plane);
  by_plane.resize(by_level_.size() * all.size());
  SlicedValues::sum(by_level_, data.keyed, by_plane.data(), all.size());
  for (std::size_t k = 0; k < by_level_.size(); ++k) {
    for (VariableId v = 0; v < data.size(); ++v) {
      if (data.keys_of(v) == nullptr)
        by_level_[k].sum(data.planes[v], by_plane.data() + k * all.size() + data.planes.start(v));
    }
  }
}

void Residuals::sum(Planes planes, std::vector<double>& sums) const {
  sums.resize(by_level_.size() * planes.size());
  for (std::size_t k = 0; k < by_level_.size(); ++k)
    by_level_[k].sum(planes, sums.data() + k * planes.size());
}

}  // namespace hopfit
