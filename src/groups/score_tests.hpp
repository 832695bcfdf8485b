#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "groups/node_regression.hpp"

namespace hopfit {

/// Score tests of some blocks of a fitted regression, each allowing for the free parameters outside it.
///
/// A block's efficient score U is scaled by its information, and is a sum of u_c over independent units: the
/// clusters, or the observations. The test is |U|^2 over the sum of |u_c|^2, which has mean 1 whatever the
/// weights and clusters. A fit shrinks a unit's residuals by its leverage h, so u_c is divided by sqrt(1 -
/// h).
class ScoreTests {
 public:
  struct Test {
    double ratio = 0;  ///< chi-square over df
    std::size_t df = 0;
    double std_error = 0;  ///< of the estimate, for a free block of one parameter
  };

  /// Keeps references. The blocks are either all held at zero, or are one that is free.
  ScoreTests(const NodeRegression& regression, const Weighting& weighting,
             std::span<const NodeRegression::Block> blocks);

  std::vector<Test> tests() const;
  /// For each block and then each resample, the ratio once every unit's u_c has been given a random sign.
  /// A unit has the same signs in every regression.
  std::vector<std::vector<float>> resample(std::size_t resamples, std::uint64_t seed) const;

 private:
  struct Scratch;
  /// visit(unit, the observations that it stands for, its sum, 1 / (1 - h))
  using Visit = std::function<void(std::size_t, double, std::span<const double>, double)>;

  void invert_nuisance(const PaddedMatrix& information);
  void add_directions(const NodeRegression::Block& block, const PaddedMatrix& information,
                      std::vector<std::vector<double>>& directions);
  double gather_scores(std::span<const std::size_t> rows, Scratch& scratch) const;
  double fitted_part(const Scratch& scratch) const;
  void for_each_unit(const Visit& visit) const;
  std::size_t width() const { return starts_.back(); }

  const NodeRegression& regression_;
  const Weighting& weighting_;
  std::vector<bool> is_nuisance_;
  std::vector<double> inverse_;         // of the nuisance parameters' information, and zero for the others
  std::vector<std::size_t> starts_{0};  // of each block's directions
  std::vector<double> effects_;         // by parameter: what a unit score in it adds to each direction
  double own_scale_ = 0;                // the first direction's size in its own parameter
  Ragged<std::size_t> units_;           // their rows in the regression
};

}  // namespace hopfit
