#include "review/pair_screen.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "machine/parallel_for.hpp"
#include "review/pair_kernels.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

using Index = Eigen::Index;

// A variable's residuals, with unit covariance, as combinations of planes. Its own levels' come last.
struct Whitening {
  std::vector<Index> planes;
  Index levels = 0;
  Eigen::MatrixXf weights{};  // by plane, then residual
  double explained = 0;       // the largest share of a level's variance
};

Whitening planes_around(const SearchData& data, VariableId v) {
  Whitening whitening{{}, static_cast<Index>(data.level_planes(v).size())};
  const auto add = [&](VariableId u) {
    for (std::size_t p = 0; p < data.planes[u].size(); ++p)
      whitening.planes.push_back(static_cast<Index>(data.planes.start(u) + p));
  };
  std::ranges::for_each(data.required.neighbours(v), add);
  add(v);
  return whitening;
}

// With the Cholesky factor L of the planes' covariance, those are the last columns of the inverse of L'.
void solve_whitening(const Eigen::MatrixXf& covariance, double rows, Whitening& whitening) {
  Eigen::MatrixXd own = covariance(whitening.planes, whitening.planes).cast<double>();
  own.diagonal() = own.diagonal().array() * (1 + 1e-4) + 0.1 / rows;  // planes may be empty or collinear
  Eigen::MatrixXd last = Eigen::MatrixXd::Zero(own.rows(), whitening.levels);
  last.bottomRows(whitening.levels).setIdentity();
  const Eigen::MatrixXd factor = own.llt().matrixL();
  whitening.weights = factor.transpose().triangularView<Eigen::Upper>().solve(last).cast<float>();
  const Eigen::ArrayXd left =
      factor.bottomRightCorner(whitening.levels, whitening.levels).rowwise().squaredNorm();
  whitening.explained = 1 - (left / own.diagonal().tail(whitening.levels).array()).minCoeff();
}

Eigen::MatrixXf plane_covariance(const SearchData& data, float rows) {
  const Planes planes = data.planes.items();
  const auto size = static_cast<Index>(planes.size());
  Eigen::VectorXf means(size);
  count_common_rows_with(data.weighting.used.data(), planes, data.words(), means.data());
  means /= rows;
  Eigen::MatrixXf covariance(size, size);
  parallel_for(planes.size(), [&](std::size_t p) {
    const auto at = static_cast<Index>(p);
    auto column = covariance.col(at).head(at + 1);
    count_common_rows_with(planes[p], planes.first(p + 1), data.words(), column.data());
    column = column / rows - means[at] * means.head(at + 1);
  });
  covariance.triangularView<Eigen::StrictlyLower>() = covariance.transpose();
  return covariance;
}

// The first `count` rows of the combinations of these columns.
Eigen::MatrixXf combined(const Eigen::MatrixXf& matrix, const Whitening& whitening, Index count) {
  std::vector<const float*> columns(whitening.planes.size());
  std::ranges::transform(whitening.planes, columns.begin(),
                         [&](Index plane) { return matrix.col(plane).data(); });
  Eigen::MatrixXf result(count, whitening.levels);
  for (Index k = 0; k < whitening.levels; ++k)
    combine_columns(columns, whitening.weights.col(k).data(), count, result.col(k).data());
  return result;
}

bool is_worth_screening(const SearchData& data) {
  constexpr std::size_t kFewVariables = 65;
  constexpr std::size_t kMostPlanes = 3000;
  return data.size() > kFewVariables && data.weighting.weights.empty() &&
         data.planes.items().size() <= kMostPlanes;
}

// Without levels, if the variable is not to be screened.
Whitening whitening_of(const SearchData& data, const Eigen::MatrixXf& covariance, VariableId v) {
  constexpr double kRarestLevel = 0.03;
  constexpr double kMostExplained = 0.35;
  constexpr Index kMostWeights = 1000;
  Whitening whitening = planes_around(data, v);
  if (std::ranges::min(data.frequencies[v]) < kRarestLevel ||
      std::ssize(whitening.planes) * whitening.levels > kMostWeights)
    return {};
  solve_whitening(covariance, data.weighting.observations, whitening);
  return whitening.explained > kMostExplained ? Whitening() : whitening;
}

class PairScreen {
 public:
  PairScreen(const SearchData& data, const std::vector<bool>& tested)
      : data_(data), whitenings_(data.size()), starts_{0} {
    const Eigen::MatrixXf covariance = plane_covariance(data, static_cast<float>(rows_));
    parallel_for(data.size(), [&](std::size_t v) {
      if (tested[v]) whitenings_[v] = whitening_of(data, covariance, static_cast<VariableId>(v));
    });
    for (const Whitening& own : whitenings_) starts_.push_back(starts_.back() + own.levels);
    halfway_.resize(starts_.back(), covariance.rows());
    parallel_for(data.size(), [&](std::size_t v) {
      halfway_.middleRows(starts_[v], whitenings_[v].levels) =
          combined(covariance, whitenings_[v], covariance.rows()).transpose();
    });
  }

  Screening run() const {
    std::vector<std::vector<ScreenedPair>> by_variable(data_.size());
    parallel_for(data_.size(), [&](std::size_t v) {
      if (whitenings_[v].levels > 0) by_variable[v] = pairs_below(static_cast<VariableId>(v));
    });
    Screening screening;
    for (const Whitening& own : whitenings_) screening.is_screened.push_back(own.levels > 0);
    for (const auto& own : by_variable) screening.pairs.insert(screening.pairs.end(), own.begin(), own.end());
    return screening;
  }

 private:
  // With the variables before v. Some one pair in twenty passes by chance.
  std::vector<ScreenedPair> pairs_below(VariableId v) const {
    const Eigen::VectorXf squares =
        combined(halfway_, whitenings_[v], starts_[v]).cwiseAbs2().rowwise().sum();
    std::vector<ScreenedPair> pairs;
    for (VariableId u = 0; u < v; ++u) {
      const double chi_square = rows_ * squares.segment(starts_[u], whitenings_[u].levels).sum();
      const auto df = static_cast<double>(whitenings_[u].levels * whitenings_[v].levels);
      if (chi_square > df + 2 * std::sqrt(2 * df) &&
          !std::ranges::binary_search(data_.required.neighbours(v), u))
        pairs.push_back({{u, v}, evidence_of(chi_square, df)});
    }
    return pairs;
  }

  const SearchData& data_;
  double rows_ = data_.weighting.observations;
  std::vector<Whitening> whitenings_;
  std::vector<Index> starts_;  // of each variable's residuals
  Eigen::MatrixXf halfway_;    // the covariances of the residuals with the planes
};

}  // namespace

Screening screen_pairs(const SearchData& data, const std::vector<bool>& tested) {
  if (!is_worth_screening(data)) return {std::vector<bool>(data.size()), {}};
  return PairScreen(data, tested).run();
}

}  // namespace hopfit
