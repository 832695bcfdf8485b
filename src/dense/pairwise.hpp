#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <cmath>
#include "data/columns.hpp"
#include "model/ragged.hpp"

// The joint pseudo-likelihood of a pairwise model in which most pairs interact:
//   minimise  - sum_s w_s sum_i log p(x_si | the rest of row s) + the penalties of each h_i and J_ij.
// A missing value has no conditional, and adds nothing to the others'.
namespace hopfit {

/// With q = strength * (the sum of a table's squares), its penalty is q / 2, or with heavy tails as in
/// estimate/prior.hpp.
struct PairwisePenalty {
  static constexpr double kAbsent = -1;  ///< the strength of a pair that does not interact

  double field_strength = 0, pair_strength = 0;
  std::vector<double> pair_strengths{};  ///< instead, unless it is empty; by index()
  bool has_heavy_tails = false;

  static std::size_t index(std::size_t low, std::size_t high) { return high * (high - 1) / 2 + low; }
  double strength(std::size_t i, std::size_t j) const {
    return pair_strengths.empty() ? pair_strength : pair_strengths[i < j ? index(i, j) : index(j, i)];
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(field_strength, pair_strength, pair_strengths, has_heavy_tails);
  }
};

/// All that a rank knows of a problem, besides its own rows.
struct PairwiseDesign {
  static constexpr std::uint32_t kMostLevels = 255;

  /// By site, the share of the weight that has each of its 2 to kMostLevels levels. The rest is missing.
  Ragged<double> frequencies;
  std::vector<bool> has_missing;
  std::size_t rows = 0;
  double total_weight = 0;
  bool sums_to_zero = false;  ///< along every row and column of a table, and over a field
  PairwisePenalty penalty{};

  std::size_t sites() const { return frequencies.size(); }
  std::size_t levels(std::size_t site) const { return frequencies[site].size(); }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(frequencies, has_missing, rows, total_weight, sums_to_zero, penalty);
  }
};

struct PairwiseProblem {
  PairwiseDesign design;
  Columns columns;
  std::span<const double> weights;  ///< empty if all are 1
};

/// The search ends when either of the first two is met.
struct PairwiseStop {
  double share_left = 0;    ///< of the objective, only for a plain ridge of pair_strength
  double largest_step = 0;  ///< in any coefficient
  int max_steps = 0;
  double runaway = HUGE_VAL;  ///< a coefficient so large that the search is given up
};

struct PairwiseFit {
  Ragged<double> fields;
  double objective = 0;
  int steps = 0;
  bool converged = false;
};

/// Is given each pair's table once, for i < j, by i's level and then j's.
template <class Real>
using TableSink = std::function<void(std::size_t i, std::size_t j, std::span<const Real> table)>;

/// Works in float or double, on all threads and ranks. It shows its progress, and can be stopped and resumed.
template <class Real>
PairwiseFit fit_pairwise(const PairwiseProblem& problem, const PairwiseStop& stop,
                         const TableSink<Real>& sink);

}  // namespace hopfit
