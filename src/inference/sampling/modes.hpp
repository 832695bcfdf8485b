#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/sampling/bridge.hpp"

namespace hopfit {

/// How a component's probability is shared among its modes.
struct ModeWeights {
  std::vector<double> logs;         ///< of each mode's part of Z, up to a constant
  double std_error = 1;             ///< of the least certain share
  std::vector<double> effective{};  ///< the equal runs that each estimate is worth
  /// How far each estimate may fall short, where the runs' log-weights are so spread that it means little.
  std::vector<double> shortfalls{};

  std::vector<double> shares() const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(logs, std_error, effective, shortfalls);
  }
};

/// From this many variables on, a group has endless patterns of domains, which last without being modes.
inline constexpr std::size_t kLargeGroup = 2048;

/// A group of variables that has several modes.
struct ModalGroup {
  Centres centres;
  std::vector<bool> is_sealed{};         ///< by mode: Gibbs chains were not seen to enter or leave it
  bool is_partial = false;               ///< there may be more modes than centres
  std::optional<ModeWeights> weights{};  ///< of a whole component, if every row holds the same values
  int steps = 0;                         ///< of its jumps; none if the weights make up for them
  std::uint64_t period = 1;              ///< of those, in sweeps, on average

  /// Whether it is large, and even its heaviest mode's weight means little.
  bool is_unweighable() const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(centres, is_sealed, is_partial, weights, steps, period);
  }
};

/// The modes that the chains' values of a group fall into, and that last for some sweeps while the other
/// variables are held. Fewer than two if there is nothing to choose. Leaves the chains as they were.
/// It stops looking for more once it has tried `enough`.
ModalGroup find_modes(const std::vector<VariableId>& group, GibbsChains& chains, bool is_tied = false,
                      std::size_t enough = kBlockRows);

/// Anneals from each centre, and counts a run for the states that are nearest to each. It goes on until the
/// shares are within `tolerance`, or `sweeps` are spent. No free variable may adjoin the group.
ModeWeights weigh_modes(const Centres& centres, GibbsChains& chains, double tolerance, double sweeps);

}  // namespace hopfit
