#pragma once

#include <optional>
#include <vector>

#include "structure/evidence.hpp"
#include "structure/row_gains.hpp"
#include "structure/term_covariance.hpp"

namespace hopfit {

/// Drops a fitted model's members one by one without refitting, on the quadratic approximation to its
/// likelihood. Where that is in doubt, as with rare levels,
/// a member's Wald statistics are scaled to its likelihood ratio. Where rows depend on each other, they
/// are divided by its design effect.
class BackwardSteps {
 public:
  /// Keeps a reference to the model, which must just have been fitted.
  explicit BackwardSteps(VertexModel& model);

  /// A member's evidence given the others that are left; none if it is gone, required, or held by a triple.
  std::optional<double> evidence(std::size_t member) const { return blocks_[member].evidence; }
  /// Drops the weakest member, unless it has the `enough` evidence. Returns whether it did.
  bool drop_weakest(double enough);
  /// Removes the dropped members from the model, and moves the others' coefficients to make up for them.
  void apply();

 private:
  struct Block {
    std::size_t first, size;
    std::vector<double> trend;  ///< the linear-by-linear term's parameters
    double calibration = 1;
    double inflation = 1, trend_inflation = 1;  ///< the design effects, and what level blocks overstate
    bool dropped = false;
    std::optional<double> evidence{};
  };
  class Restricted;

  TermTest wald_test(const Block& block);
  std::vector<double> with_regression(std::span<const double> entries);
  std::vector<double> times_information(std::span<const double> direction);
  void correct_level_blocks(Block& block, const TermTest& wald);
  void calibrate(Block& block);
  std::vector<double> without_trend(const Block& block);
  bool is_droppable(std::size_t member) const;
  void weigh_members();
  void zero_block(const Block& block, std::span<double> parameters);

  VertexModel& model_;
  std::vector<double> estimates_;
  std::unique_ptr<TermCovariance> covariance_;
  std::vector<Block> blocks_;
  std::vector<double> solved_;
  Point optimum_;                  // with its gradient, once that is needed
  std::optional<RowGains> gains_;  // if rows depend on each other
};

}  // namespace hopfit
