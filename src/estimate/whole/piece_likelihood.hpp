#pragma once

#include <span>
#include <vector>

#include "estimate/region_likelihood.hpp"
#include "estimate/whole/conditional_sum.hpp"

namespace hopfit {

/// The likelihood of a region without a buffer, with what only whole-model fits need: parameters held at
/// zero, rows with gaps, and the information's null space.
class PieceLikelihood final : public RegionLikelihood {
 public:
  void evaluate(Point& point) override;
  void precondition(std::span<double> vector) override;
  double information_cost() const override;

  /// The parameters that add no curvature to that of the earlier ones, in the information last factored.
  /// That must have been damped by rounding_curvature().
  std::vector<std::size_t> dependent_parameters();
  /// Keeps that information's null space, and marks the parameters that vary within it.
  void keep_null_space(std::vector<bool>& undetermined);
  /// Factors that information again, with a prior's curvature in place of the damping.
  bool refactor_under(GaussianPrior& prior);
  /// Projects onto the null space that was kept.
  void project(std::span<double> vector);

  std::vector<std::size_t> held;
  bool avoids_information = false;
  bool stays_in_null_space = false;  ///< for quasi-Newton steps
  /// With gaps, it is the likelihood of the observed values, whatever counts were chosen. `observed` then
  /// counts each feature in the rows that have all its variables.
  const ConditionalSum* gaps = nullptr;
  std::span<const double> observed;

 private:
  void amend(Point& point);
  void amend_information(Point& point, PaddedMatrix& information) override;

  PaddedMatrix undamped_;
  Cholesky projector_;
  double projector_damping_ = 0;
  std::vector<double> expected_;
};

}  // namespace hopfit
