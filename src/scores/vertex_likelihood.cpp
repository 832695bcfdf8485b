#include "scores/vertex_likelihood.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "region/cost_model.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/vertex_kernels.hpp"

namespace hopfit {
namespace {

const Contrast* own_contrast(const Feature& feature, VariableId vertex) {
  return *std::ranges::find(feature, vertex, &Contrast::variable);
}

// Of whole, adjacent columns.
template <class Matrix>
ColumnBlock block_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())};
}

}  // namespace

std::vector<std::size_t> quickest_order(std::span<const Feature> features, VariableId vertex) {
  std::vector<std::size_t> order(features.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t j) { return own_contrast(features[j], vertex); });
  return order;
}

VertexLikelihood::VertexLikelihood(const UnpackedRows& rows, VariableId vertex, std::vector<Feature> features,
                                   Gaps gaps)
    : rows_(rows),
      vertex_(vertex),
      mains_(rows.levels[vertex] - 1),
      features_(std::move(features)),
      is_used_(rows.size(), true),
      weights_(rows.size()),
      counts_(rows.levels[vertex]) {
  std::vector<const Contrast*> owns;
  std::set<VariableId> needed{vertex};
  for (Eigen::Index j = 0; j < std::ssize(features_); ++j) {
    const Contrast* const own = own_contrast(features_[j], vertex);
    std::erase(features_[j], own);
    if (owns.empty() || owns.back() != own) {
      owns.push_back(own);
      runs_.push_back({j, 0});
    }
    ++runs_.back().count;
    for (const Contrast* other : features_[j]) {
      if (gaps == Gaps::kDropRow) needed.insert(other->variable);
    }
  }
  own_.resize(mains_ + 1, std::ssize(owns));
  for (Eigen::Index k = 0; k < own_.cols(); ++k)
    std::copy_n(owns[k]->values.begin(), own_.rows(), own_.col(k).data());
  for (const VariableId v : needed) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows.is_missing(v, row)) is_used_[row] = false;
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (is_used_[row]) counts_[rows.values[vertex][row]] += weights_[row] = rows.weights[row];
  }
  total_ = std::accumulate(counts_.begin(), counts_.end(), 0.0);
}

void VertexLikelihood::fill_covariates(std::size_t first, std::size_t count, Block& block) const {
  block.covariates.resize(static_cast<Eigen::Index>(count), std::ssize(features_));
  for (Eigen::Index j = 0; j < block.covariates.cols(); ++j) {
    double* const column = block.covariates.col(j).data();
    const Contrast& lead = *features_[j][0];
    const Level* const at = &rows_.values[lead.variable][first];
    const double* const table = lead.values.data();
    for (std::size_t i = 0; i < count; ++i) column[i] = table[at[i]];
    for (const Contrast* other : std::span(features_[j]).subspan(1))
      rows_.multiply(*other, first, {column, count});
  }
}

void VertexLikelihood::evaluate_block(std::span<const double> x, std::size_t first, std::size_t count,
                                      Block& block) const {
  fill_covariates(first, count, block);
  const Eigen::Index n = block.covariates.rows();
  Eigen::MatrixXd sums(n, own_.cols() + 1);  // of each run's covariates times their slopes, and then ones
  for (Eigen::Index k = 0; k < own_.cols(); ++k) {
    const auto [from, length] = runs_[k];
    combine_columns(block_of(block.covariates.middleCols(from, length)), &x[mains_ + from],
                    sums.col(k).data());
  }
  sums.rightCols(1).setOnes();
  Eigen::MatrixXd& logits = block.surprises;
  logits.resize(n, mains_ + 1);
  Eigen::RowVectorXd factors(sums.cols());
  for (Eigen::Index l = 0; l <= mains_; ++l) {
    factors.head(own_.cols()) = own_.row(l);
    factors[own_.cols()] = l == 0 ? 0 : x[l - 1];
    combine_columns(block_of(sums), factors.data(), logits.col(l).data());
  }
  Eigen::VectorXd highest(n);
  Eigen::VectorXd log_sums(n);
  block.probabilities.resize(n, mains_ + 1);
  normalise_logits(block_of(logits), block.probabilities.data(), highest.data(), log_sums.data());
  block.weights.resize(n);
  double value = 0;
  const Level* const at = &rows_.values[vertex_][first];
  for (Eigen::Index i = 0; i < n; ++i) {
    const double weight = block.weights[i] = weights_[first + i];
    if (weight > 0) value += weight * (logits(i, at[i]) - highest[i] - log_sums[i]);
  }
  block.value = value;
  block.magnitude = block.weights.dot(highest.cwiseAbs()) + block.weights.sum() - block.value;
  block.surprises = -block.probabilities;
  for (Eigen::Index i = 0; i < n; ++i) {
    if (at[i] <= mains_) block.surprises(i, at[i]) += 1;
  }
}

// Of two features, it sums their covariates' product times the covariance of the vertex's two contrasts.
void VertexLikelihood::add_information(const Block& block, Eigen::MatrixXd& sum) const {
  const Eigen::MatrixXd weighted = block.weights.asDiagonal() * block.probabilities;
  const auto add = [&](Eigen::Index row, Eigen::Index column, const auto& a, const auto& b) {
    add_cross_products(block_of(a), block_of(b), &sum(row, column), sum.rows());
  };
  add(0, 0, Eigen::MatrixXd(-weighted.rightCols(mains_)), block.probabilities.rightCols(mains_));
  sum.diagonal().head(mains_) += weighted.rightCols(mains_).colwise().sum();
  Eigen::MatrixXd deviations(weighted.rows(), weighted.cols());
  Eigen::MatrixXd scaled;
  for (Eigen::Index k = 0; k < own_.cols(); ++k) {
    const auto covariates = block.covariates.middleCols(runs_[k].first, runs_[k].count);
    const Eigen::VectorXd means = times_contrast(block.probabilities, k);
    for (Eigen::Index l = 0; l <= mains_; ++l)
      deviations.col(l) = weighted.col(l).array() * (own_(l, k) - means.array());
    add(0, mains_ + runs_[k].first, deviations.rightCols(mains_), covariates);
    for (Eigen::Index m = 0; m <= k; ++m) {
      const Eigen::VectorXd covariances = times_contrast(deviations, m);
      scaled = covariances.asDiagonal() * block.covariates.middleCols(runs_[m].first, runs_[m].count);
      add(mains_ + runs_[m].first, mains_ + runs_[k].first, scaled, covariates);
    }
  }
}

Eigen::VectorXd VertexLikelihood::times_contrast(const Eigen::MatrixXd& by_level, Eigen::Index run) const {
  Eigen::VectorXd result(by_level.rows());
  combine_columns(block_of(by_level), own_.col(run).data(), result.data());
  return result;
}

void VertexLikelihood::measure(Point& point, PaddedMatrix* information) {
  const auto coefficients = static_cast<Eigen::Index>(size());
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(coefficients);
  Eigen::MatrixXd sum;
  if (information != nullptr) sum.setZero(coefficients, coefficients);
  point.value = point.noise = 0;
  Block block;
  for (std::size_t first = 0; first < rows_.size(); first += kBlock) {
    evaluate_block(point.x, first, std::min(kBlock, rows_.size() - first), block);
    point.value += block.value;
    point.noise += 1e-14 * block.magnitude;
    block.surprises.array().colwise() *= block.weights.array();
    gradient.head(mains_) += block.surprises.rightCols(mains_).colwise().sum();
    for (Eigen::Index k = 0; k < own_.cols(); ++k) {
      const Eigen::VectorXd residuals = times_contrast(block.surprises, k);
      add_cross_products(block_of(block.covariates.middleCols(runs_[k].first, runs_[k].count)),
                         block_of(residuals), &gradient[mains_ + runs_[k].first], 0);
    }
    if (information != nullptr) add_information(block, sum);
  }
  point.gradient.assign(gradient.begin(), gradient.end());
  if (information != nullptr) copy_upper(sum, *information);
}

// Under independence the levels' information is diag(n) - n n' / N, and each feature's about N.
void VertexLikelihood::precondition(std::span<double> vector, GaussianPrior* /*prior*/) {
  const double common = std::accumulate(vector.begin(), vector.begin() + mains_, 0.0) / (counts_[0] + 0.5);
  for (Eigen::Index l = 0; l < mains_; ++l) vector[l] = vector[l] / (counts_[l + 1] + 0.5) + common;
  for (double& value : vector.subspan(mains_)) value /= total_ + 1;
}

double VertexLikelihood::information_cost() const {
  return size() <= kMaxInformationSize ? 1.5 + static_cast<double>(size()) / 15 : HUGE_VAL;
}

Eigen::MatrixXd VertexLikelihood::row_scores(std::span<const double> x, std::size_t first,
                                             std::size_t count) const {
  Block block;
  evaluate_block(x, first, count, block);
  block.surprises.array().colwise() *= (block.weights.array() > 0).cast<double>();
  Eigen::MatrixXd scores(count, size());
  scores.leftCols(mains_) = block.surprises.rightCols(mains_);
  for (Eigen::Index k = 0; k < own_.cols(); ++k) {
    const Eigen::VectorXd residuals = times_contrast(block.surprises, k);
    scores.middleCols(mains_ + runs_[k].first, runs_[k].count) =
        residuals.asDiagonal() * block.covariates.middleCols(runs_[k].first, runs_[k].count);
  }
  return scores;
}

std::vector<double> VertexLikelihood::row_values(std::span<const double> x) const {
  std::vector<double> values(rows_.size());
  Block block;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (row % kBlock == 0) evaluate_block(x, row, std::min(kBlock, rows_.size() - row), block);
    if (is_used_[row])
      values[row] = std::log(
          block.probabilities(static_cast<Eigen::Index>(row % kBlock), rows_.values[vertex_][row]) + 1e-300);
  }
  return values;
}

Eigen::MatrixXd VertexLikelihood::residuals(std::span<const double> x, std::size_t first,
                                            std::size_t count) const {
  Block block;
  evaluate_block(x, first, count, block);
  return block.weights.asDiagonal() * block.surprises;
}

}  // namespace hopfit
