#include "estimate/drawn_terms.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

double variance_of_contrast(std::span<const double> margin) {
  double sum = 0;
  for (const double count : margin) sum += 1 / (std::max(count, 0.0) + 0.5);
  return sum;
}

}  // namespace

void DrawnTerms::assign(const RegionPlan& plan, const RegionTables& table) {
  constexpr double kFarMore = 1.5;  // below this, the variance between rounds measures it well
  plan_ = &plan;
  overratings_.clear();
  const TermSet& terms = plan.terms();
  for (TermId t = plan.first_own_term; t < table.observed_margins.size(); ++t) {
    double inside = table.counts.total();
    double outside = inside;
    for (const VariableId v : terms[t]) {
      double& least = plan.model.interior[v] ? inside : outside;
      least = std::min(least, table.observed_weight(terms.find({&v, 1})));
    }
    // A cell that is never seen, as after a skip rule, is all draws.
    const bool has_unseen_cell = outside < inside && std::ranges::count(table.observed_margin(t), 0.0) > 0;
    if (!has_unseen_cell && inside < kFarMore * outside) continue;
    overratings_.resize(terms.size() - plan.first_own_term, 1);
    plan.margin(t, table.counts.margins, completed_);
    const double by_cells = variance_of_contrast(table.observed_margin(t)) / variance_of_contrast(completed_);
    overratings_[t - plan.first_own_term] =
        std::max(inside / outside, by_cells * inside / table.counts.total());
  }
}

double DrawnTerms::say(TermId term) const {
  constexpr double kLittle = 0.01;
  const double overrating = overratings_.empty() ? 1 : overratings_[term - plan_->first_own_term];
  return overrating > 1 ? kLittle / overrating : 1;
}

// With S the drawn parameters' covariance and D their errors' growth, a parameter whose regression on them
// is a gains a' (D S D - S) a.
void DrawnTerms::widen(GaussianPrior* prior, const PaddedMatrix& root, std::vector<double>& variances) const {
  if (overratings_.empty() || variances.empty()) return;
  PaddedMatrix upper;
  upper.reset(root.size());
  add_gram(root, 0, upper);
  const auto covariance = [&](std::size_t i, std::size_t j) { return upper[std::min(i, j)][std::max(i, j)]; };
  const TermSet& terms = plan_->terms();
  std::vector<std::size_t> drawn;
  std::vector<double> growths;
  std::vector<double> work;
  for (TermId t = plan_->first_own_term; t < terms.size(); ++t) {
    const double overrating = overratings_[t - plan_->first_own_term];
    if (overrating == 1) continue;
    work.assign(terms.parameter_count(), 0);
    work[terms.offset(t)] = 1;
    const double curvature = prior == nullptr ? 0 : prior->curvature_along(work);
    for (std::size_t j = terms.offset(t); j < terms.offset(t + 1); ++j) {
      const std::size_t own = drawn.emplace_back(j - plan_->first_own_parameter());
      const double priors_share = std::min(curvature * covariance(own, own), 1.0);
      growths.push_back(1 / std::sqrt(priors_share + (1 - priors_share) / overrating));
    }
  }

  std::vector<std::size_t> others(variances.size());
  std::iota(others.begin(), others.end(), 0);
  std::erase_if(others, [&](std::size_t j) { return std::ranges::binary_search(drawn, j); });
  const auto with_drawn = [&](std::span<const std::size_t> columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(
        std::ssize(drawn), std::ssize(columns),
        [&](Eigen::Index a, Eigen::Index b) { return covariance(drawn[a], columns[b]); });
  };
  const Eigen::LLT<Eigen::MatrixXd> block(with_drawn(drawn));
  if (block.info() != Eigen::Success) return;
  Eigen::MatrixXd slopes = block.matrixL().solve(with_drawn(others));
  Eigen::VectorXd gains = -slopes.colwise().squaredNorm().transpose();
  block.matrixU().solveInPlace(slopes);
  slopes = Eigen::Map<const Eigen::VectorXd>(growths.data(), std::ssize(growths)).asDiagonal() * slopes;
  gains += Eigen::MatrixXd(block.matrixU() * slopes).colwise().squaredNorm().transpose();
  // These are ratios, since the variances may be a sandwich's.
  for (std::size_t a = 0; a < drawn.size(); ++a) variances[drawn[a]] *= growths[a] * growths[a];
  for (std::size_t b = 0; b < others.size(); ++b)
    variances[others[b]] *=
        1 + std::max(gains[static_cast<Eigen::Index>(b)], 0.0) / covariance(others[b], others[b]);
}

}  // namespace hopfit
