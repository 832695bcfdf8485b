#include "inference/sampling/mixing.hpp"

#include <algorithm>
#include <cmath>

#include <bit>
#include "machine/control.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

// One level's indicator in the same chains at two times. All in numbers of chains.
struct Recurrence {
  Recurrence(const BlockPlane& before, const BlockPlane& after) {
    const double a = before.count();
    const double b = after.count();
    const double both = (before & after).count();
    excess = both - a * b / kBlockRows;
    variance = std::sqrt(a * (kBlockRows - a) * b * (kBlockRows - b)) / kBlockRows;
    shift = std::abs(a - b);
    changed = a + b - 2 * both;
  }

  // Above 1 when memory or a trend exceeds `z` standard errors. The constants allow for rare levels.
  double alarm(double z) const {
    return std::max(excess / (z * variance / std::sqrt(kBlockRows) + 4),
                    shift / (z * std::sqrt(changed) + 1));
  }

  double excess;    // set at both times, beyond chance
  double variance;  // what `excess` would be if no chain had moved
  double shift, changed;
};

Mixing compare_states(const FullConditionals& conditionals, const GibbsChains& before,
                      const GibbsChains& after, int lag) {
  // A slow mode that spans many variables shows only in the pooled correlation.
  constexpr double kPooledTolerance = 0.01;
  const double z = largest_chance_deviation(conditionals.state_planes());
  Mixing mixing{.lag = lag};
  double worst = 0;
  double excess = 0;
  double variance = 0;
  for (VariableId v = 0; v < conditionals.size(); ++v) {
    for (std::uint32_t level = 1; level < conditionals.levels(v); ++level) {
      const Recurrence recurrence(before.at(v, level), after.at(v, level));
      excess += recurrence.excess;
      variance += recurrence.variance;
      if (recurrence.alarm(z) <= worst) continue;
      worst = recurrence.alarm(z);
      mixing.slowest = v;
    }
  }
  mixing.correlation = variance > 0 ? excess / variance : 0;
  mixing.mixed = worst <= 1 && excess <= kPooledTolerance * variance + std::sqrt(variance) + 4;
  return mixing;
}

}  // namespace

double largest_chance_deviation(std::size_t count) {
  return std::sqrt(2 * std::log(static_cast<double>(count) + 1)) + 1;
}

Mixing measure_mixing(const Sampler& sampler, GibbsChains chains) {
  constexpr int kShortestLag = 4;
  constexpr double kAffordableWeightReads = 5e8;  // a few seconds
  constexpr double kLargestShareError = 0.05;
  constexpr double kJumpsImpatience = 16;  // where they help, they do so soon
  const double plain = chains.conditionals().sweep_cost();
  const double cost = plain + kJumpsImpatience * (sampler.sweep_cost() - plain);
  const double longest_lag = std::clamp(kAffordableWeightReads / cost, 64.0, 2048.0);
  Stage stage("test mixing", 2 * longest_lag);
  Resumable step("test mixing", chains.conditionals().quick_weights);
  GibbsChains before = chains;
  int done = 0;  // sweeps
  if (!step.restore(done, before, chains)) {
    sampler.start(chains, Sampler::Start::kHeaviest);
    sampler.sweep(chains, done = kShortestLag);
  }
  for (int lag = static_cast<int>(std::bit_floor(static_cast<unsigned>(done)));; lag *= 2) {
    for (; done < 2 * lag; ++done, stage.advance()) {
      if (done == lag) before = chains;
      step.offer(done, before, chains);
      sampler.sweep(chains, 1);
    }
    Mixing mixing = compare_states(chains.conditionals(), before, chains, lag);
    if (!mixing.mixed && 2 * lag <= longest_lag) continue;
    mixing.mixed &= sampler.share_error() <= kLargestShareError &&
                    std::ranges::none_of(sampler.groups(), &ModalGroup::is_partial);
    return mixing;
  }
}

}  // namespace hopfit
