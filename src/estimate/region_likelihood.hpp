#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimate/level_blocks.hpp"
#include "estimate/objective.hpp"
#include "estimate/region_plan.hpp"
#include "estimate/whole/whole_moments.hpp"
#include "inference/star/moments.hpp"

namespace hopfit {

/// log p(interior | buffer) over a table. Its maximum is that of the relaxed marginal likelihood,
/// whose saturated buffer only adds the patterns' own frequencies. Reuses its memory.
class RegionLikelihood final : public Objective {
 public:
  /// Keeps references to both.
  void assign(const RegionPlan& plan, const MarginalTable& table);
  /// Chooses the counts, one of the table's. The preconditioner is made anew.
  void choose(const TableCounts& counts);

  void measure(Point& point, PaddedMatrix* information) override;
  void precondition(std::span<double> vector, GaussianPrior* prior) override;
  double information_cost() const override { return information_cost_; }
  std::size_t first_parameter() const override { return plan_->first_parameter(); }

  /// Each feature's expected count, and then the total. For a region without a buffer.
  std::vector<double> expected_features(const TableCounts& counts, const std::vector<double>& parameters);

  /// Whether the interior is one binary variable with many neighbours.
  bool is_wide_regression() const {
    return plan_->size.interior == 1 && plan_->size.keyed > 0 && plan_->size.forms_information();
  }
  /// Whether the interior is one variable with so many levels that the information is best avoided.
  bool goes_by_levels() const { return by_levels_; }
  /// If so, the stand-in for the information at these parameters, which precondition() goes on to use.
  const LevelBlocks& factor_level_blocks(std::span<const double> x, const GaussianPrior* prior);
  const RegionPlan& plan() const { return *plan_; }
  const TableCounts& counts() const { return *counts_; }
  ConditionalMoments& moments() { return moments_; }

 private:
  double take_moments(const double* counts, const double* parameters, double* expected,
                      PaddedMatrix* information);
  void consider_whole(const RegionSize& size);
  void consider_star(const RegionSize& size, bool has_clamps);
  void consider_levels(const RegionSize& size);
  void prepare_preconditioner(const GaussianPrior* prior);
  bool factor_gram(GaussianPrior* prior);

  const RegionPlan* plan_ = nullptr;
  const TableCounts* counts_ = nullptr;
  double information_cost_ = 0;
  // The moments come from the first of these, unless another applies and is cheaper.
  ConditionalMoments moments_;
  std::optional<WholeMoments> whole_;
  bool is_star_ = false;
  StarTable star_table_;
  StarMoments star_;
  bool by_levels_ = false;
  LevelMoments levels_;
  LevelBlocks blocks_;
  std::vector<double> measured_at_, blocks_at_;  // the second is empty if there are no blocks yet
  Cholesky gram_;
  bool has_gram_ = false;
  Ragged<double> cell_scales_;  // by term, for the preconditioner
  std::vector<double> table_, work_;
};

}  // namespace hopfit
