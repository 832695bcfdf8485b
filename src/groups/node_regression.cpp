#include "groups/node_regression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "data/bit_kernels.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

// The features of one term in one group, without their parameters' places. A quadratic one comes last.
std::vector<NodeRegression::Feature> features_of(const TermSet& terms, std::span<const GroupScores> scores,
                                                 TermId term, VariableId v) {
  const std::size_t outcomes = terms.levels(v) - 1;
  std::size_t count = 1;
  for (const VariableId w : terms[term])
    count *= w != v && scores[w].linear.empty() ? terms.levels(w) - 1 : 1;
  const bool is_scored = !scores[v].linear.empty();
  std::vector<NodeRegression::Feature> features(count,
                                                {0, is_scored ? outcomes : 0, is_scored ? 1 : outcomes});
  const auto is_linear = [&](VariableId w) { return scores[w].quadratic.empty(); };
  if (terms[term].size() == 2 && std::ranges::none_of(terms[term], is_linear))
    features.push_back({0, outcomes + 1, 1});
  return features;
}

// Which of the term's linear features is not 0 in a row, if any is.
std::optional<NodeRegression::Entry> linear_entry(const GroupedRows& data, TermId term, VariableId v,
                                                  std::span<const Level> levels) {
  NodeRegression::Entry entry{0, 1};
  for (const VariableId w : data.terms[term]) {
    if (w == v) continue;
    if (!data.scores[w].linear.empty()) {
      entry.value *= data.scores[w].linear[levels[w]];
      continue;
    }
    if (levels[w] == 0) return std::nullopt;
    entry.feature = entry.feature * (data.terms.levels(w) - 1) + levels[w] - 1;
  }
  return entry;
}

}  // namespace

std::size_t NodeRegression::size_of(const TermSet& terms, std::span<const GroupScores> scores, VariableId v) {
  std::size_t size = terms.levels(v) - 1;
  for (const TermId t : terms.containing(v)) {
    if (terms[t].size() == 1) continue;
    for (const Feature& feature : features_of(terms, scores, t, v)) size += feature.size;
  }
  return size;
}

// The features are the groups, then each interaction's common ones followed by its differences.
NodeRegression::NodeRegression(const GroupedRows& data, VariableId v) : outcomes_(data.terms.levels(v) - 1) {
  for (const std::vector<double>* scores : {&data.scores[v].linear, &data.scores[v].quadratic}) {
    if (!scores->empty()) own_scores_.emplace_back(*scores);
  }
  add_features(std::array{Feature{0, 0, outcomes_}}, data.groups.levels, true);
  for (const TermId t : data.terms.containing(v)) {
    if (data.terms[t].size() == 1) continue;
    const std::vector<Feature> shapes = features_of(data.terms, data.scores, t, v);
    term_features_.push_back(features_.size());
    add_features(shapes, 1, true);
    Block& block = blocks_.emplace_back(Block{t, is_free_.size(), 0});
    add_features(shapes, data.groups.levels - 1, false);
    block.size = is_free_.size() - block.first;
    for (const VariableId w : data.terms[t]) block.unit /= data.scores[w].spread;
  }
  term_features_.push_back(features_.size());
  parameters_.resize(is_free_.size());
  list_entries(data, v);
  probabilities_.resize(rows_.size() * (outcomes_ + 1));
}

void NodeRegression::add_features(std::span<const Feature> shapes, std::size_t copies, bool is_free) {
  for (std::size_t copy = 0; copy < copies; ++copy) {
    for (const Feature& shape : shapes) {
      features_.push_back({is_free_.size(), shape.first_statistic, shape.size});
      is_free_.resize(is_free_.size() + shape.size, is_free ? 1 : 0);
    }
  }
}

void NodeRegression::add_entries(const GroupedRows& data, VariableId v, std::span<const Level> levels,
                                 Level group) {
  entries_.add({group, 1});
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    const auto term = data.terms[blocks_[b].term];
    const std::optional<Entry> linear = linear_entry(data, blocks_[b].term, v, levels);
    const auto count =
        static_cast<std::uint32_t>((term_features_[b + 1] - term_features_[b]) / data.groups.levels);
    const auto add_copy = [&](std::uint32_t copy) {
      const auto first = static_cast<std::uint32_t>(term_features_[b]) + copy * count;
      if (linear) entries_.add({first + linear->feature, linear->value});
      if (features_[first + count - 1].first_statistic <= outcomes_) return;
      const VariableId other = term[term[0] == v ? 1 : 0];
      entries_.add({first + count - 1, data.scores[other].quadratic[levels[other]]});
    };
    add_copy(0);
    if (group > 0) add_copy(group);
  }
  entries_.end_list();
}

void NodeRegression::list_entries(const GroupedRows& data, VariableId v) {
  std::vector<VariableId> members;
  for (const TermId t : data.terms.containing(v))
    members.insert(members.end(), data.terms[t].begin(), data.terms[t].end());
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  std::vector<Word> used = data.weighting.used;
  data.groups.drop_missing(used);
  for (const VariableId w : members) data.columns[w].drop_missing(used);
  std::vector<Level> levels(members.back() + 1);
  for_each_row(used.data(), used.size(), [&](std::size_t row) {
    for (const VariableId w : members) levels[w] = data.columns[w].at(row);
    rows_.push_back(row);
    responses_.push_back(levels[v]);
    weights_.push_back(data.weighting.weights.empty() ? 1 : data.weighting.weights[row]);
    add_entries(data, v, levels, data.groups.at(row));
  });
}

void NodeRegression::set_free(const Block& block, bool frees) {
  std::fill_n(&is_free_[block.first], block.size, frees ? 1 : 0);
  if (!frees) std::fill_n(&parameters_[block.first], block.size, 0);
}

// Returns the penalised log-likelihood.
double NodeRegression::predict() {
  double sum =
      -kRidge / 2 * std::inner_product(parameters_.begin(), parameters_.end(), parameters_.begin(), 0.0);
  std::vector<double> effects(statistics());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    std::ranges::fill(effects, 0);
    for (const auto& [f, value] : entries_[i]) {
      const auto& [parameter, statistic, size] = features_[f];
      for (std::size_t j = 0; j < size; ++j) effects[statistic + j] += value * parameters_[parameter + j];
    }
    const std::span<double> p(&probabilities_[i * (outcomes_ + 1)], outcomes_ + 1);
    for (std::size_t level = 0; level < p.size(); ++level) {
      p[level] = level == 0 ? 0 : effects[level - 1];
      for (std::size_t s = 0; s < own_scores_.size(); ++s)
        p[level] += effects[outcomes_ + s] * own_scores_[s][level];
    }
    const double largest = std::ranges::max(p);
    const double own = p[responses_[i]] - largest;
    double total = 0;
    for (double& value : p) total += value = value == largest ? 1 : std::exp(value - largest);
    for (double& value : p) value /= total;
    sum += weights_[i] * (own - std::log(total));
  }
  return sum;
}

double NodeRegression::residuals(std::size_t i, std::span<double> out) const {
  const double* const p = &probabilities_[i * (outcomes_ + 1)];
  for (std::size_t k = 0; k < outcomes_; ++k) out[k] = (responses_[i] == k + 1 ? 1 : 0) - p[k + 1];
  for (std::size_t s = 0; s < own_scores_.size(); ++s) {
    const std::span<const double> scores = own_scores_[s];
    out[outcomes_ + s] = scores[responses_[i]] - std::inner_product(scores.begin(), scores.end(), p, 0.0);
  }
  return 1 / p[responses_[i]] - 1;
}

// Of the statistics in a row, times its weight. A score is a combination of the indicators.
void NodeRegression::find_covariance(std::size_t i, std::span<double> matrix) const {
  const std::size_t size = statistics();
  const double* const p = &probabilities_[i * (outcomes_ + 1) + 1];
  for (std::size_t k = 0; k < outcomes_; ++k) {
    for (std::size_t l = 0; l < outcomes_; ++l)
      matrix[k * size + l] = weights_[i] * p[k] * ((k == l ? 1 : 0) - p[l]);
  }
  for (std::size_t s = outcomes_; s < size; ++s) {
    const std::span<const double> scores = own_scores_[s - outcomes_];
    for (std::size_t j = 0; j <= s; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < outcomes_; ++k) sum += (scores[k + 1] - scores[0]) * matrix[j * size + k];
      matrix[s * size + j] = matrix[j * size + s] = sum;
    }
  }
}

void NodeRegression::add_information(bool free_only, PaddedMatrix& upper) const {
  struct Active {
    std::size_t parameter, statistic;
    double value;
  };
  std::vector<double> covariance(statistics() * statistics());
  std::vector<Active> active;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    find_covariance(i, covariance);
    active.clear();
    for (const auto& [f, value] : entries_[i]) {
      const auto& [parameter, statistic, size] = features_[f];
      if (free_only && !is_free(parameter)) continue;
      for (std::size_t j = 0; j < size; ++j) active.push_back({parameter + j, statistic + j, value});
    }
    for (auto a = active.begin(); a != active.end(); ++a) {
      double* const row = upper[a->parameter];
      const double* const with = &covariance[a->statistic * statistics()];
      const double value = a->value;
      for (const Active& b : std::span(a, active.end()))
        row[b.parameter] += value * b.value * with[b.statistic];
    }
  }
  for (std::size_t j = 0; j < parameters_.size(); ++j) upper[j][j] += free_only || is_free(j) ? kRidge : 0;
}

void NodeRegression::information(PaddedMatrix& matrix) const {
  matrix.reset(parameters_.size());
  add_information(false, matrix);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) matrix[i][j] = matrix[j][i];
  }
}

// A parameter that is not free has the ridge alone and no gradient, so it stays.
std::vector<double> NodeRegression::newton_step() const {
  std::vector<double> step(parameters_.size());
  std::vector<double> residual(statistics());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    residuals(i, residual);
    for (const auto& [f, value] : entries_[i]) {
      const auto& [parameter, statistic, size] = features_[f];
      for (std::size_t j = 0; j < size; ++j)
        step[parameter + j] += weights_[i] * value * residual[statistic + j];
    }
  }
  for (std::size_t j = 0; j < step.size(); ++j) step[j] = is_free(j) ? step[j] - kRidge * parameters_[j] : 0;
  Cholesky cholesky;
  add_information(true, cholesky.reset(step.size()));
  if (!cholesky.factor(0))
    throw RunError("the groups cannot be compared: the counts or weights span too wide a range");
  cholesky.solve(step);
  return step;
}

void NodeRegression::fit() {
  constexpr int kMostSteps = 100;
  constexpr double kSmallStep = 1e-3;  // the error left is about its square
  constexpr double kLongestStep = 4;
  double value = predict();
  for (int steps = 0; steps < kMostSteps; ++steps) {
    check_cancelled();
    const std::vector<double> step = newton_step();
    const std::vector<double> from = parameters_;
    const double before = value;
    const double size = std::abs(std::ranges::max(step, {}, [](double x) { return std::abs(x); }));
    for (double length = std::min(1.0, kLongestStep / size);; length /= 2) {
      for (std::size_t j = 0; j < step.size(); ++j) parameters_[j] = from[j] + length * step[j];
      value = predict();
      if (length * size < kSmallStep) return;
      if (value >= before) break;
    }
  }
}

}  // namespace hopfit
