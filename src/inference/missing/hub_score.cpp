#include "inference/missing/hub_score.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/bit_kernels.hpp"
#include "inference/sampling/modes.hpp"
#include "inference/ties.hpp"

namespace hopfit {
namespace {

// The rows in which many missing neighbours together give v's log-odds a variance that draws cannot span.
BlockPlane rows_with_hub(const TermSet& terms, std::span<const double> parameters, VariableId v,
                         std::span<const BlockPlane> large) {
  constexpr std::size_t kManyNeighbours = 32;
  constexpr double kLargeVariance = 6;
  BlockPlane found{};
  if (terms.containing(v).size() < kManyNeighbours) return found;
  BlockValues variances{};
  for (const TermId t : terms.containing(v)) {
    BlockPlane open{};
    for (const VariableId w : terms[t]) open = open | large[w];
    const double variance = std::pow(std::min(term_strength(terms, parameters, t), 1.5), 2) / 4;
    for_each_row(open.data(), kBlockWords, [&](std::size_t row) { variances[row] += variance; });
  }
  for (std::size_t row = 0; row < kBlockRows; ++row) found.assign(row, variances[row] > kLargeVariance);
  return found;
}

// Each row's log of the sum of weights over its free values, by one long run from their margins.
BlockValues annealed_log_z(GibbsChains& chains, const std::vector<VariableId>& free, const BlockPlane& needed,
                           int steps) {
  constexpr int kLooks = 16;
  chains.sweep(kLooks);
  LevelTally tally(free, 1, chains.conditionals());
  for (int look = 0; look < kLooks; ++look) {
    chains.sweep(1);
    tally.add(chains, {needed});
  }
  const Centres centre = tally.centres(1);
  BlockValues logs = log_weights(chains.conditionals(), chains.planes());
  std::ranges::transform(logs, Bridge(centre, chains).climb({chains.running()}, steps), logs.begin(),
                         std::plus());
  return logs;
}

BlockValues score_hub(VariableId hub, GibbsChains& rows, std::span<const BlockPlane> missing,
                      const BlockPlane& needed, int steps) {
  std::vector<BlockPlane> open(missing.size());
  std::vector<VariableId> free;
  for (VariableId v = 0; v < open.size(); ++v) {
    open[v] = missing[v] & needed;
    if (open[v].any()) free.push_back(v);
  }
  std::vector<BlockValues> by_level;
  for (std::uint32_t level = 0; level < rows.conditionals().levels(hub); ++level) {
    GibbsChains chains(rows.conditionals(), rows.next_seed(), 0);
    std::ranges::copy(rows.planes(), chains.planes().begin());
    chains.set_level(hub, needed, static_cast<Level>(level));
    chains.free_only(open);
    by_level.push_back(annealed_log_z(chains, free, needed, steps));
  }
  BlockValues scores;  // NOLINT(*-member-init): filled below
  scores.fill(NAN);
  std::vector<double> logs(by_level.size());
  for_each_row(needed.data(), kBlockWords, [&](std::size_t row) {
    std::ranges::transform(by_level, logs.begin(), [&](const BlockValues& values) { return values[row]; });
    scores[row] =
        logs[rows.level(hub, row)] - MeanWeight(logs).log - std::log(static_cast<double>(logs.size()));
  });
  return scores;
}

}  // namespace

std::map<VariableId, BlockValues> score_hubs(const TermSet& terms, std::span<const double> parameters,
                                             GibbsChains& rows, std::span<const BlockPlane> missing,
                                             std::span<const BlockPlane> large) {
  // Each is annealed on its own. With more, the draws' estimate stands, and can be too high.
  constexpr std::size_t kMostHubs = 4;
  constexpr double kAffordableReads = 5e7;
  constexpr double kFewestSteps = 100;
  constexpr double kMostSteps = 1500;
  std::vector<std::pair<VariableId, BlockPlane>> hubs;
  for (VariableId v = 0; v < missing.size(); ++v) {
    const BlockPlane needed = rows_with_hub(terms, parameters, v, large) & ~missing[v];
    if (needed.any()) hubs.emplace_back(v, needed);
  }
  std::map<VariableId, BlockValues> scores;
  for (const auto& [hub, needed] : std::span(hubs).first(hubs.size() <= kMostHubs ? hubs.size() : 0)) {
    const double steps = kAffordableReads / rows.conditionals().sweep_cost() / terms.levels(hub);
    if (steps >= kFewestSteps)
      scores[hub] = score_hub(hub, rows, missing, needed, static_cast<int>(std::min(steps, kMostSteps)));
  }
  return scores;
}

}  // namespace hopfit
