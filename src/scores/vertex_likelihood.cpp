#include "scores/vertex_likelihood.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "region/cost_model.hpp"
#include "scores/coefficient_solve.hpp"

namespace hopfit {
namespace {

const Contrast* own_contrast(const Feature& feature, VariableId vertex) {
  return *std::ranges::find(feature, vertex, &Contrast::variable);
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
    if (is_used_[row]) counts_[rows.values[vertex][row]] += rows.weights[row];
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
  const Eigen::Map<const Eigen::VectorXd> slopes(x.data() + mains_, block.covariates.cols());
  Eigen::MatrixXd& logits = block.surprises;
  logits.resize(n, mains_ + 1);
  for (Eigen::Index l = 0; l <= mains_; ++l) logits.col(l).setConstant(l == 0 ? 0 : x[l - 1]);
  Eigen::VectorXd column(n);
  for (Eigen::Index k = 0; k < own_.cols(); ++k) {
    const auto [from, length] = runs_[k];
    column.noalias() = block.covariates.middleCols(from, length) * slopes.segment(from, length);
    for (Eigen::Index l = 0; l <= mains_; ++l) logits.col(l) += own_(l, k) * column;
  }
  const Eigen::VectorXd highest = logits.rowwise().maxCoeff();
  logits.colwise() -= highest;
  block.probabilities = logits.array().exp();
  column = block.probabilities.rowwise().sum();
  block.probabilities.array().colwise() /= column.array();
  column = column.array().log();
  block.weights.resize(n);
  block.value = 0;
  const Level* const at = &rows_.values[vertex_][first];
  for (Eigen::Index i = 0; i < n; ++i) {
    block.weights[i] = is_used_[first + i] ? rows_.weights[first + i] : 0;
    if (block.weights[i] > 0) block.value += block.weights[i] * (logits(i, at[i]) - column[i]);
  }
  block.magnitude = block.weights.dot(highest.cwiseAbs()) + block.weights.sum() - block.value;
  block.surprises = -block.probabilities;
  for (Eigen::Index i = 0; i < n; ++i) {
    if (at[i] <= mains_) block.surprises(i, at[i]) += 1;
  }
}

// Of two features, it sums their covariates' product times the covariance of the vertex's two contrasts.
void VertexLikelihood::add_information(const Block& block, Eigen::MatrixXd& sum) const {
  const Eigen::MatrixXd weighted = block.weights.asDiagonal() * block.probabilities;
  const Eigen::MatrixXd means = block.probabilities * own_;
  sum.topLeftCorner(mains_, mains_).noalias() -=
      weighted.rightCols(mains_).transpose() * block.probabilities.rightCols(mains_);
  sum.diagonal().head(mains_) += weighted.rightCols(mains_).colwise().sum();
  Eigen::MatrixXd deviations(weighted.rows(), weighted.cols());
  Eigen::MatrixXd scaled;
  for (Eigen::Index k = 0; k < own_.cols(); ++k) {
    const auto covariates = block.covariates.middleCols(runs_[k].first, runs_[k].count);
    for (Eigen::Index l = 0; l <= mains_; ++l)
      deviations.col(l) = weighted.col(l).array() * (own_(l, k) - means.col(k).array());
    sum.block(0, mains_ + runs_[k].first, mains_, runs_[k].count).noalias() +=
        deviations.rightCols(mains_).transpose() * covariates;
    for (Eigen::Index m = 0; m <= k; ++m) {
      const Eigen::VectorXd covariances = deviations * own_.col(m);
      scaled = covariances.asDiagonal() * block.covariates.middleCols(runs_[m].first, runs_[m].count);
      sum.block(mains_ + runs_[m].first, mains_ + runs_[k].first, runs_[m].count, runs_[k].count).noalias() +=
          scaled.transpose() * covariates;
    }
  }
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
      const Eigen::VectorXd residuals = block.surprises * own_.col(k);
      gradient.segment(mains_ + runs_[k].first, runs_[k].count).noalias() +=
          block.covariates.middleCols(runs_[k].first, runs_[k].count).transpose() * residuals;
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
    const Eigen::VectorXd residuals = block.surprises * own_.col(k);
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
