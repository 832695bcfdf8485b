#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/equations/equations.hpp"

namespace hopfit {

/// A model with a level's share further than this from the data's, beyond noise, has failed.
inline constexpr double kCollapsedDrift = 0.15;

/// Whether a model satisfies the likelihood equations.
struct EquationCheck {
  /// Of the worst statistic: how far the model is from the data, in standard errors, and the most that chance
  /// would give for as many statistics.
  double deviation = 0, allowed = 1;
  std::vector<bool> fails;          ///< by variable: some statistic of its component does
  double drift = 0;                 ///< the largest gap in the share of a level, or of a term's cell
  VariableId drifting = 0;          ///< a variable of it
  bool collapsed = false;           ///< some level's gap is over kCollapsedDrift, and beyond noise
  std::vector<bool> has_collapsed;  ///< by variable: such a gap is in its component

  bool holds() const { return deviation <= allowed && !collapsed; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(deviation, allowed, fails, drift, drifting, collapsed, has_collapsed);
  }
};

/// Compares a Sampler's chains with the data. The graph is cut into parts of a few hundred variables. In
/// each, the mean log-weight under the model and that under independence must agree, and so must the
/// share of every level and of every interaction's cells. A model of which the data are a sample fails under
/// one time in twenty.
///
/// It runs 512 chains if `work`, in weights read by a block, pays for them, and otherwise 64. The components
/// in which all `regions` are without a buffer have been fitted whole, and are left out.
EquationCheck check_equations(Equations& equations, std::span<const double> parameters,
                              std::span<const RegionOutcome> regions, double work, std::uint64_t seed);

}  // namespace hopfit
