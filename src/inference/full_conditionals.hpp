#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/ragged.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// Roughly what a block of rows takes to read one weight. It only decides how work is shared out.
inline constexpr double kSecondsAWeight = 6e-9;

/// Each variable's distribution given all the others, compiled for rows that are held as indicator planes:
/// one plane for each non-baseline level. The log-odds of level l against the baseline are
///   weights[l - 1] + sum over the inputs i that are set of weights[(i + 1) * (levels - 1) + l - 1].
struct FullConditionals {
  FullConditionals(const TermSet& terms, std::span<const double> parameters);

  /// Makes sampling follow the model raised to a power. The `weights` stay as they are.
  void temper(double power);

  std::size_t size() const { return first_plane.size() - 1; }
  std::uint32_t levels(VariableId v) const { return first_plane[v + 1] - first_plane[v] + 1; }
  std::vector<std::uint32_t> all_levels() const;
  std::uint32_t state_planes() const { return first_plane.back(); }
  /// A sweep's work, in weights read.
  double sweep_cost() const { return static_cast<double>(quick_weights.size() + 4 * size() + 1); }
  /// The same on one core, for a whole block.
  double sweep_seconds() const { return kSecondsAWeight * sweep_cost(); }

  std::vector<std::uint32_t> first_plane{0};  ///< each variable's plane for level 1; then the total
  /// Each variable's planes to read. Those from state_planes() on are its products, in order.
  Ragged<std::uint32_t> inputs;
  /// For terms of three or more variables: a count, then that many planes to AND together, and so on.
  Ragged<std::uint32_t> products;
  std::uint32_t most_products = 0;
  Ragged<double> weights;
  /// The weights for sampling, in single precision, laid out alike. Where a variable's odds cannot overflow
  /// they are exponentiated, so that sampling only multiplies; elsewhere it needs logarithms.
  std::vector<float> quick_weights;
  std::vector<std::uint8_t> needs_logs;
  std::vector<double> largest_log_odds;  ///< a bound, by variable
};

/// Gives FullConditionals other parameters, on all threads and far quicker than making them anew.
class ConditionalsUpdater {
 public:
  explicit ConditionalsUpdater(const TermSet& terms);
  /// `conditionals` must have the same terms.
  void update(FullConditionals& conditionals, std::span<const double> parameters) const;

 private:
  std::vector<std::uint32_t> sources_;  // each weight's parameter
};

}  // namespace hopfit
