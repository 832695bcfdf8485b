#include "dense/pairwise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "dense/sharded_pairs.hpp"
#include "machine/ready_team.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

/// The master's part of the solver's state.
struct Descent {
  static constexpr std::size_t kWindow = 3;

  /// A ridge of strength s leaves the tables at most |g|^2 / 2s to gain, however slow the search has become.
  /// The fields' ridge may be too weak to bound anything, so the gains must have died away too.
  double gain_left(const PairwisePenalty& penalty) const {
    return std::max(at.squared_gradient / (2 * penalty.pair_strength), extrapolated_gain());
  }

  /// If each window of steps goes on gaining the same share of what the one before did.
  double extrapolated_gain() const {
    if (steps < static_cast<int>(2 * kWindow)) return HUGE_VAL;
    const double recent = earlier[kWindow - 1] - at.objective;
    const double before = earlier[2 * kWindow - 1] - earlier[kWindow - 1];
    if (recent <= 0) return 0;
    return recent * std::clamp(recent / std::max(before - recent, 0.0), 0.5, 10.0);
  }

  Secants secants;
  StepSums at{};
  std::array<double, 2 * kWindow> earlier{};  // objectives, the latest first
  int steps = 0;
  bool is_stuck = false;
};

// Takes the quasi-Newton step, or as much of it as gains.
template <class Real>
void descend(ShardedPairs<Real>& pairs, Descent& descent) {
  constexpr int kMostAttempts = 10;
  const double noise = 4 * std::numeric_limits<Real>::epsilon() * std::abs(descent.at.objective);
  StepOrder order = descent.secants.next_step(descent.at);
  const std::size_t slot = order.slot;
  StepSums sums;
  double full_step = 0;  // one that had to be shortened is no sign of the end
  descent.is_stuck = true;
  for (int attempt = 0; attempt < kMostAttempts && descent.is_stuck; ++attempt) {
    sums = pairs.step(order);
    sums.largest_step = full_step = std::max(full_step, sums.largest_step);
    const double slope = sums.g_steps[slot] - sums.y_steps[slot];
    const double change = sums.objective - descent.at.objective;
    // Where the gain is lost in rounding, the slope at the far end still shows an overshoot.
    const bool gains =
        change < -noise ? change <= 1e-4 * slope : change <= 100 * noise && sums.g_steps[slot] <= -slope;
    descent.is_stuck = !gains;
    order = {.slot = slot, .replaces = true};
    order.of_steps[slot] = std::clamp(-slope / std::max(sums.y_steps[slot], 1e-300), 0.1, 0.5);
  }
  descent.secants.remember(slot, sums);
  std::shift_right(descent.earlier.begin(), descent.earlier.end(), 1);
  descent.earlier[0] = descent.at.objective;
  descent.at = sums;
  ++descent.steps;
}

// How many times its tolerance the search still is from the nearer of its ends.
double distance_to_go(const Descent& descent, const PairwisePenalty& penalty, const PairwiseStop& stop) {
  if (descent.steps == 0) return HUGE_VAL;
  const double by_step = descent.at.largest_step > 0 ? descent.at.largest_step / stop.largest_step : 0;
  return stop.share_left > 0
             ? std::min(by_step, descent.gain_left(penalty) / (stop.share_left * descent.at.objective))
             : by_step;
}

template <class Real>
PairwiseFit minimise(ShardedPairs<Real>& pairs, const PairwiseDesign& design, const PairwiseStop& stop) {
  Stage stage("fit", 1);
  std::optional<Resumable> resumable;
  if (stage.is_shown())
    resumable.emplace("pairs", design, stop.share_left, stop.largest_step, stop.max_steps);
  if (resumable) resumable->expect(pairs.state_bytes());
  Descent descent{Secants(ParameterBlock<Real>::kSlots)};
  if (!resumable || !resumable->restore(descent, pairs)) {
    pairs.start();
    descent.at = pairs.step({});
  }
  double farthest = 1;
  while (distance_to_go(descent, design.penalty, stop) > 1 && descent.steps < stop.max_steps &&
         !descent.is_stuck && descent.at.largest_value < stop.runaway) {
    if (resumable) resumable->offer(descent, pairs);
    descend(pairs, descent);
    const double distance = distance_to_go(descent, design.penalty, stop);
    if (std::isfinite(distance)) farthest = std::max(farthest, distance);
    stage.reach(distance <= 1 ? 1 : std::max(0.0, 1 - std::log(distance) / std::log(farthest)));
  }
  return {{},
          descent.at.objective,
          descent.steps,
          distance_to_go(descent, design.penalty, stop) <= 1 && std::isfinite(descent.at.objective)};
}

}  // namespace

template <class Real>
PairwiseFit fit_pairwise(const PairwiseProblem& problem, const PairwiseStop& stop,
                         const TableSink<Real>& sink) {
  constexpr double kWorthARank = 1e7;  // additions in one pass
  constexpr double kBriefPass = 1e9;
  const DenseTiling tiling(problem.design, sizeof(Real));
  const double additions = static_cast<double>(problem.design.rows * tiling.groups.size()) *
                           static_cast<double>(problem.design.frequencies.items().size());
  PairwiseFit fit;
  const auto lead = [&](Peers& peers) {
    ShardedPairs<Real> pairs(problem, tiling, peers);
    with_ready_threads(additions < kBriefPass, [&] { fit = minimise(pairs, problem.design, stop); });
    fit.fields = pairs.finish(sink);
  };
  run_together(ShardedPairs<Real>::kKind,
               std::min(tiling.units(), static_cast<std::size_t>(additions / kWorthARank)), lead);
  return fit;
}

template PairwiseFit fit_pairwise(const PairwiseProblem&, const PairwiseStop&, const TableSink<float>&);
template PairwiseFit fit_pairwise(const PairwiseProblem&, const PairwiseStop&, const TableSink<double>&);

}  // namespace hopfit
