#include "groups/node_regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "data/bit_kernels.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

// Which of the term's features without v is 1 in a row, if any is.
std::optional<std::size_t> feature_in_row(const TermSet& terms, TermId term, VariableId v,
                                          std::span<const Level> levels) {
  std::size_t index = 0;
  for (const VariableId w : terms[term]) {
    if (w == v) continue;
    if (levels[w] == 0) return std::nullopt;
    index = index * (terms.levels(w) - 1) + levels[w] - 1;
  }
  return index;
}

}  // namespace

// The features are the groups, then each interaction's common ones followed by its differences.
NodeRegression::NodeRegression(const GroupedRows& data, VariableId v)
    : outcomes_(data.terms.levels(v) - 1), is_free_(data.groups.levels, 1) {
  for (const TermId t : data.terms.containing(v)) {
    if (data.terms[t].size() == 1) continue;
    const std::size_t common = data.terms.parameter_count(t) / outcomes_;
    const std::size_t differences = common * (data.groups.levels - 1);
    is_free_.resize(is_free_.size() + common, 1);
    blocks_.push_back({t, is_free_.size() * outcomes_, differences * outcomes_});
    is_free_.resize(is_free_.size() + differences, 0);
  }
  parameters_.resize(is_free_.size() * outcomes_);
  list_features(data, v);
  probabilities_.resize(rows_.size() * (outcomes_ + 1));
}

void NodeRegression::list_features(const GroupedRows& data, VariableId v) {
  std::vector<VariableId> members;
  for (const TermId t : data.terms.containing(v))
    members.insert(members.end(), data.terms[t].begin(), data.terms[t].end());
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  std::vector<Word> used = data.weighting.used;
  data.groups.drop_missing(used);
  for (const VariableId w : members) data.columns[w].drop_missing(used);
  const std::size_t later_groups = data.groups.levels - 1;
  std::vector<Level> levels(members.back() + 1);
  for_each_row(used.data(), used.size(), [&](std::size_t row) {
    for (const VariableId w : members) levels[w] = data.columns[w].at(row);
    rows_.push_back(row);
    responses_.push_back(levels[v]);
    weights_.push_back(data.weighting.weights.empty() ? 1 : data.weighting.weights[row]);
    const Level group = data.groups.at(row);
    features_.add(group);
    for (const Block& block : blocks_) {
      const std::optional<std::size_t> index = feature_in_row(data.terms, block.term, v, levels);
      if (!index) continue;
      const std::size_t first = block.first / outcomes_;
      const std::size_t common = block.size / outcomes_ / later_groups;
      features_.add(static_cast<std::uint32_t>(first - common + *index));
      if (group > 0) features_.add(static_cast<std::uint32_t>(first + (group - 1) * common + *index));
    }
    features_.end_list();
  });
}

void NodeRegression::set_free(const Block& block, bool frees) {
  std::fill_n(&is_free_[block.first / outcomes_], block.size / outcomes_, frees ? 1 : 0);
  if (!frees) std::fill_n(&parameters_[block.first], block.size, 0);
}

// Returns the penalised log-likelihood.
double NodeRegression::predict() {
  double sum =
      -kRidge / 2 * std::inner_product(parameters_.begin(), parameters_.end(), parameters_.begin(), 0.0);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::span<double> p(&probabilities_[i * (outcomes_ + 1)], outcomes_ + 1);
    std::ranges::fill(p, 0);
    for (const std::uint32_t f : features_[i]) {
      for (std::size_t k = 0; k < outcomes_; ++k) p[k + 1] += parameters_[f * outcomes_ + k];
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
  return 1 / p[responses_[i]] - 1;
}

// Sums each pair of features' blocks side by side, since they are symmetric and that is quicker.
void NodeRegression::add_information(bool free_only, PaddedMatrix& upper) const {
  const std::size_t count = is_free_.size();
  const std::size_t width = outcomes_ * (outcomes_ + 1) / 2;
  std::vector<double> sums(count * count * width);
  std::vector<double> covariance(width);
  std::vector<std::uint32_t> active;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double* const p = &probabilities_[i * (outcomes_ + 1) + 1];
    for (std::size_t k = 0, at = 0; k < outcomes_; ++k) {
      for (std::size_t l = 0; l <= k; ++l) covariance[at++] = weights_[i] * p[k] * ((k == l ? 1 : 0) - p[l]);
    }
    active.clear();
    std::ranges::copy_if(features_[i], std::back_inserter(active),
                         [&](std::uint32_t f) { return !free_only || is_free_[f] != 0; });
    for (std::size_t a = 0; a < active.size(); ++a) {
      double* const row = &sums[active[a] * count * width];
      for (std::size_t b = a; b < active.size(); ++b) {
        for (std::size_t at = 0; at < width; ++at) row[active[b] * width + at] += covariance[at];
      }
    }
  }
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    for (std::size_t j = i; j < parameters_.size(); ++j) {
      const auto [l, k] = std::minmax({i % outcomes_, j % outcomes_});
      upper[i][j] = sums[(i / outcomes_ * count + j / outcomes_) * width + k * (k + 1) / 2 + l];
    }
    if (free_only || is_free(i)) upper[i][i] += kRidge;
  }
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
  std::vector<double> residual(outcomes_);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    residuals(i, residual);
    for (const std::uint32_t f : features_[i]) {
      for (std::size_t k = 0; k < outcomes_; ++k) step[f * outcomes_ + k] += weights_[i] * residual[k];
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
