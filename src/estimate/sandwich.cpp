#include "estimate/sandwich.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>

namespace hopfit {
namespace {

// Column j holds what a unit score in parameter j does to the own estimates. Adds the prior's part.
Eigen::MatrixXd influence_matrix(RegionLikelihood& likelihood, std::vector<double>& variances) {
  const RegionPlan& plan = likelihood.plan();
  const auto size = static_cast<Eigen::Index>(plan.model.plan.parameter_count);
  Eigen::MatrixXd influence(std::ssize(variances), size);
  std::vector<double> column;
  for (Eigen::Index own = 0; own < influence.rows(); ++own) {
    column.assign(plan.terms().parameter_count(), 0);
    column[plan.first_own_parameter() + own] = 1;
    likelihood.solve(column);
    influence.row(own) = Eigen::Map<Eigen::RowVectorXd>(&column[plan.first_parameter()], size);
    if (likelihood.prior() != nullptr) variances[own] = 2 * likelihood.prior()->apply(column);
  }
  return influence;
}

// Finds the features that are 1 in a row, from its interior variables' levels.
class FeatureFinder {
 public:
  explicit FeatureFinder(const ConditionalModel& model) : found_(model.plan.factors.size()) {
    std::vector<std::uint32_t> place(model.interior.size());
    std::exclusive_scan(model.interior.begin(), model.interior.end(), place.begin(), 0U);
    for (const ConditionalPlan::Factor& factor : model.plan.factors) {
      for (const VariableId v : model.terms[factor.term]) axes_.add({place[v], model.terms.levels(v) - 1});
      axes_.end_list();
      first_features_.push_back(factor.first_feature);
    }
  }

  std::span<const std::uint32_t> find(const Level* levels) {
    std::size_t count = 0;
    for (std::size_t factor = 0; factor < found_.size(); ++factor) {
      std::uint32_t feature = 0;
      Level least = 1;
      for (const auto& [place, choices] : axes_[factor]) {
        feature = feature * choices + levels[place] - 1;
        least = std::min(least, levels[place]);
      }
      found_[count] = first_features_[factor] + feature;
      count += least;
    }
    return {found_.data(), count};
  }

 private:
  Ragged<std::pair<std::uint32_t, std::uint32_t>> axes_;
  std::vector<std::uint32_t> first_features_, found_;
};

}  // namespace

void sandwich_variances(RegionLikelihood& likelihood, const MarginalTable& table,
                        std::span<const double> parameters, std::vector<double>& variances) {
  const RegionPlan& plan = likelihood.plan();
  variances.assign(plan.own_parameter_count(), 0);
  const Eigen::MatrixXd influence = influence_matrix(likelihood, variances);
  const std::span<const double> means =
      likelihood.moments().feature_means(&parameters[plan.first_parameter()]);
  const auto rows_of = Ragged<std::size_t>::grouped(table.pattern_count, [&](const auto& add) {
    for (std::size_t row = 0; row < table.row_patterns.size(); ++row) add(table.row_patterns[row], row);
  });

  const Eigen::Index features = plan.model.plan.feature_count;
  const auto interior = static_cast<std::size_t>(plan.size.interior);
  FeatureFinder finder(plan.model);
  Eigen::Map<Eigen::VectorXd> sums(variances.data(), influence.rows());
  Eigen::MatrixXd effects(influence.rows(), features);  // of each feature, in the pattern at hand
  Eigen::VectorXd mean_effect(influence.rows());
  Eigen::VectorXd effect(influence.rows());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> active;
  for (std::size_t pattern = 0; pattern < table.pattern_count; ++pattern) {
    likelihood.moments().parameters_at(pattern, active);
    effects.setZero();
    mean_effect.setZero();
    for (const auto& [feature, parameter] : active) effects.col(feature) += influence.col(parameter);
    for (Eigen::Index f = 0; f < features; ++f) mean_effect += means[pattern * features + f] * effects.col(f);
    for (const std::size_t row : rows_of[pattern]) {
      effect = -mean_effect;
      for (const std::uint32_t feature : finder.find(&table.row_levels[row * interior]))
        effect += effects.col(feature);
      sums += table.row_squares[row] * effect.cwiseAbs2();
    }
  }
}

}  // namespace hopfit
