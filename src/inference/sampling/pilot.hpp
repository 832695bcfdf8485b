#pragma once

#include <functional>
#include <vector>

#include "inference/sampling/gibbs_chains.hpp"

namespace hopfit {

/// Finds the variables in which Gibbs chains get stuck, by coupling: chains that share their random numbers
/// become one, unless they are in different modes.
///
/// Each stream of random numbers drives four chains. They start at the baselines, at another constant level,
/// at an example or at random, and opposite to where that third chain first goes.
class Pilot {
 public:
  /// `rows` is 64 or 512. The streams hold what those examples hold that have the most free values. Every
  /// other one also frees the `loose` variables.
  Pilot(GibbsChains& examples, std::size_t rows, std::span<const VariableId> loose);

  /// Runs until the chains have met, or 32 sweeps have passed. `move` follows each sweep.
  void run(const std::function<void()>& move);

  bool has_met() const { return apart_.empty(); }
  /// Whether the chains still differed there in the last sweeps: ever, and in a fair share of the streams.
  bool responds(VariableId v) const { return !has_met() && apart_[v] > 0; }
  bool is_stuck(VariableId v) const { return !has_met() && apart_[v] >= kLooks * least_streams(); }

  GibbsChains chains;
  int sweeps = 0;

 private:
  static constexpr std::uint32_t kLooks = 8;

  void copy_examples(GibbsChains& examples, std::span<const VariableId> loose);
  void set_constant_starts();
  void turn_last_chains_round();
  std::uint32_t least_streams() const { return chains.rows() == kBlockRows ? 8 : 2; }
  std::uint32_t streams_apart(VariableId v);

  std::vector<std::uint16_t> apart_;  // by variable, summed over the looks
};

}  // namespace hopfit
