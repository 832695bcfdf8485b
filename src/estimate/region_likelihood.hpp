#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimate/cholesky.hpp"
#include "estimate/maximise.hpp"
#include "estimate/prior.hpp"
#include "estimate/region_plan.hpp"
#include "estimate/whole/whole_moments.hpp"
#include "inference/star/moments.hpp"

namespace hopfit {

/// log p(interior | buffer) over a table, less a prior's penalty. Its maximum is that of the relaxed
/// marginal likelihood, whose saturated buffer only adds the patterns' own frequencies. Reuses its memory.
class RegionLikelihood : public Objective {
 public:
  /// Keeps references to both.
  void assign(const RegionPlan& plan, const MarginalTable& table);
  /// Chooses the counts, one of the table's, and the prior, if any. `damping` is added to the information's
  /// diagonal. A pivot at or below `pivot_floor` counts as singular.
  void choose(const TableCounts& counts, GaussianPrior* prior, double damping, double pivot_floor);

  void evaluate(Point& point) override;
  void precondition(std::span<double> vector) override;
  double information_cost() const override { return information_cost_; }
  bool factor_information(Point& point) override;
  void solve(std::span<double> vector) override;

  /// Each feature's expected count, and then the total. For a region without a buffer.
  std::vector<double> expected_features(const TableCounts& counts, const std::vector<double>& parameters);

  /// Whether the interior is one binary variable with many neighbours.
  bool is_wide_regression() const {
    return plan_->size.interior == 1 && plan_->size.keyed > 0 && plan_->size.forms_information();
  }
  const RegionPlan& plan() const { return *plan_; }
  const TableCounts& counts() const { return *counts_; }
  GaussianPrior* prior() const { return prior_; }
  Cholesky& information() { return cholesky_; }
  ConditionalMoments& moments() { return moments_; }

 protected:
  /// Lets a likelihood with further parts add them, before the information is damped and factored.
  virtual void amend_information(Point& /*point*/, PaddedMatrix& /*information*/) {}

 private:
  double take_moments(const double* counts, const double* parameters, double* expected,
                      PaddedMatrix* information);
  void consider_whole(const RegionSize& size);
  void consider_star(const RegionSize& size, bool has_clamps);
  void finish_evaluation(Point& point, double log_z);
  void prepare_preconditioner();
  bool factor_gram();

  const RegionPlan* plan_ = nullptr;
  const TableCounts* counts_ = nullptr;
  GaussianPrior* prior_ = nullptr;
  double damping_ = 0, pivot_floor_ = 0, information_cost_ = 0;
  // The moments come from the first of these, unless another applies and is cheaper.
  ConditionalMoments moments_;
  std::optional<WholeMoments> whole_;
  bool is_star_ = false;
  StarTable star_table_;
  StarMoments star_;
  Cholesky cholesky_, gram_;
  bool has_gram_ = false;
  Ragged<double> cell_scales_;  // by term, for the preconditioner
  std::vector<double> table_, work_;
};

}  // namespace hopfit
