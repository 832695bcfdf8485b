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

// Marks the features that are 1 in a row. `place` gives each interior variable's position in `levels`.
void observe_features(const ConditionalModel& model, std::span<const std::size_t> place,
                      std::span<const Level> levels, std::vector<char>& observed) {
  observed.assign(model.plan.feature_count, 0);
  std::array<Level, kMaxTermSize> at{};
  for (const ConditionalPlan::Factor& factor : model.plan.factors) {
    const auto term = model.terms[factor.term];
    const auto end =
        std::ranges::transform(term, at.begin(), [&](VariableId v) { return levels[place[v]]; }).out;
    if (std::find(at.begin(), end, 0) != end) continue;
    observed[factor.first_feature + model.terms.parameter_at(factor.term, at) -
             model.terms.offset(factor.term)] = 1;
  }
}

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
  std::vector<std::size_t> place(plan.roles.size());
  std::exclusive_scan(plan.model.interior.begin(), plan.model.interior.end(), place.begin(), std::size_t{0});

  Eigen::Map<Eigen::VectorXd> sums(variances.data(), influence.rows());
  Eigen::VectorXd mean_effect(influence.rows());
  Eigen::VectorXd effect(influence.rows());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> active;
  std::vector<char> observed;
  for (std::size_t pattern = 0; pattern < table.pattern_count; ++pattern) {
    likelihood.moments().parameters_at(pattern, active);
    mean_effect.setZero();
    for (const auto& [feature, parameter] : active) {
      mean_effect += means[pattern * plan.model.plan.feature_count + feature] * influence.col(parameter);
    }
    for (const std::size_t row : rows_of[pattern]) {
      observe_features(plan.model, place, table.row_levels[row], observed);
      effect = -mean_effect;
      for (const auto& [feature, parameter] : active) {
        if (observed[feature] != 0) effect += influence.col(parameter);
      }
      sums += table.row_squares[row] * effect.cwiseAbs2();
    }
  }
}

}  // namespace hopfit
