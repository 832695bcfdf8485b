#include "review/pair_screen.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "machine/parallel_for.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

using Index = Eigen::Index;

// A variable's residuals, with unit covariance, as combinations of planes. Its own levels' come last.
struct Whitening {
  std::vector<Index> planes;
  Index levels = 0;
  Eigen::MatrixXf weights{};  // by plane, then residual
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
  whitening.weights = own.llt().matrixU().solve(last).cast<float>();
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
  Eigen::MatrixXf result = Eigen::MatrixXf::Zero(count, whitening.levels);
  for (Index p = 0; p < whitening.weights.rows(); ++p) {
    for (Index k = 0; k < whitening.levels; ++k)
      result.col(k) += whitening.weights(p, k) * matrix.col(whitening.planes[p]).head(count);
  }
  return result;
}

class PairScreen {
 public:
  PairScreen(const SearchData& data, const std::vector<bool>& tested)
      : data_(data), tested_(tested), whitenings_(data.size()), starts_{0} {
    for (VariableId v = 0; v < data.size(); ++v) {
      if (tested[v]) whitenings_[v] = planes_around(data, v);
      starts_.push_back(starts_.back() + whitenings_[v].levels);
    }
  }

  bool is_affordable() const {
    constexpr std::size_t kMostPlanes = 3000;
    constexpr Index kMostWeights = 1000;
    return data_.weighting.weights.empty() && data_.planes.items().size() <= kMostPlanes &&
           std::ranges::all_of(whitenings_, [](const Whitening& own) {
             return std::ssize(own.planes) * own.levels <= kMostWeights;
           });
  }

  std::vector<ScreenedPair> run() {
    const Eigen::MatrixXf halfway = residuals_by_planes();
    std::vector<std::vector<ScreenedPair>> by_variable(data_.size());
    parallel_for(data_.size(), [&](std::size_t v) {
      if (tested_[v]) by_variable[v] = pairs_below(static_cast<VariableId>(v), halfway);
    });
    std::vector<ScreenedPair> pairs;
    for (const auto& own : by_variable) pairs.insert(pairs.end(), own.begin(), own.end());
    std::ranges::stable_sort(pairs, std::greater(), &ScreenedPair::evidence);
    return pairs;
  }

 private:
  // Their covariances.
  Eigen::MatrixXf residuals_by_planes() {
    const Eigen::MatrixXf covariance = plane_covariance(data_, static_cast<float>(rows_));
    Eigen::MatrixXf halfway(starts_.back(), covariance.rows());
    parallel_for(data_.size(), [&](std::size_t v) {
      if (!tested_[v]) return;
      solve_whitening(covariance, rows_, whitenings_[v]);
      halfway.middleRows(starts_[v], whitenings_[v].levels) =
          combined(covariance, whitenings_[v], covariance.rows()).transpose();
    });
    return halfway;
  }

  // With the variables before v. Some one pair in twenty passes by chance.
  std::vector<ScreenedPair> pairs_below(VariableId v, const Eigen::MatrixXf& halfway) const {
    const Eigen::VectorXf squares = combined(halfway, whitenings_[v], starts_[v]).rowwise().squaredNorm();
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
  const std::vector<bool>& tested_;
  double rows_ = data_.weighting.observations;
  std::vector<Whitening> whitenings_;
  std::vector<Index> starts_;  // of each variable's residuals
};

}  // namespace

std::optional<std::vector<ScreenedPair>> screen_pairs(const SearchData& data,
                                                      const std::vector<bool>& tested) {
  PairScreen screen(data, tested);
  if (!screen.is_affordable()) return std::nullopt;
  return screen.run();
}

}  // namespace hopfit
