#include "estimate/equations/mode_balance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "inference/random.hpp"

namespace hopfit {
namespace {

double mean_in_rows(const BlockValues& values, const BlockPlane& rows) {
  return sum_common_rows(std::array{rows.data()}, kBlockWords, values.data()) / rows.count();
}

// How far a mode's log-weight may be from its estimate, as far as moving chains is concerned.
double doubt_of(const ModalGroup& group, std::size_t mode) {
  constexpr double kFewRuns = 4;
  const double effective = group.weights->effective[mode];
  return (group.is_sealed[mode] ? 0 : 1) + (effective < kFewRuns ? 1 : 0);
}

// The chains' own shares, but none below what the weights prove.
std::vector<double> corrected_shares(const ModalGroup& group, const Tags& tags, std::size_t rows) {
  std::vector<double> floors(tags.size());
  std::vector<double> spare(tags.size());
  for (std::size_t mode = 0; mode < tags.size(); ++mode) {
    ModeWeights worst = *group.weights;
    for (std::size_t other = 0; other < tags.size(); ++other)
      worst.logs[other] += other == mode ? -doubt_of(group, mode) - std::sqrt(worst.shortfalls[mode])
                                         : doubt_of(group, other) / 2 + worst.shortfalls[other];
    floors[mode] = worst.shares()[mode];
    spare[mode] = std::max(tags[mode].count() / static_cast<double>(rows) - floors[mode], 1e-12);
  }
  const double scale =
      (1 - std::reduce(floors.begin(), floors.end())) / std::reduce(spare.begin(), spare.end());
  for (std::size_t mode = 0; mode < tags.size(); ++mode) floors[mode] += scale * spare[mode];
  return floors;
}

}  // namespace

ModeBalance::ModeBalance(const Sampler& sampler, GibbsChains& chains) : chains_(chains) {
  for (const ModalGroup& group : sampler.groups()) {
    if (!group.weights || group.is_unweighable()) continue;
    Balanced balanced{group.centres, *group.weights, CentreScores(group.centres, chains).nearest()};
    share_out(balanced, corrected_shares(group, balanced.tags, chains.rows()));
    bool is_certain = group.steps == 0;
    for (std::size_t mode = 0; mode < group.centres.count; ++mode) is_certain &= doubt_of(group, mode) == 0;
    if (is_certain) groups_.push_back(std::move(balanced));
  }
}

void share_among_modes(const Sampler& sampler, GibbsChains& chains) {
  for (const ModalGroup& group : sampler.groups()) {
    if (!group.weights && group.steps > 1)
      draw_from_centres(group.centres, even_tags(group.centres.count, chains.rows()), chains);
  }
  const ModeBalance balance(sampler, chains);
}

// A mode with few chains is measured on draws from its centre.
void ModeBalance::follow(const FullConditionals& step) {
  constexpr std::uint32_t kFewChains = 4;
  for (Balanced& group : groups_) {
    const std::span<const VariableId> variables = group.centres.variables;
    const BlockValues changes = log_weights(step, chains_.planes(), variables);
    const Tags even = even_tags(group.tags.size(), GibbsChains::kNarrow);
    std::optional<BlockValues> at_centres;
    for (std::size_t mode = 0; mode < even.size(); ++mode) {
      const bool is_thin = group.tags[mode].count() < kFewChains;
      if (is_thin && !at_centres) {
        GibbsChains probes(chains_.conditionals(), chains_.next_seed(), 0, GibbsChains::kNarrow);
        draw_from_centres(group.centres, even, probes);
        at_centres = log_weights(step, probes.planes(), variables, probes.rows());
      }
      group.weights.logs[mode] +=
          is_thin ? mean_in_rows(*at_centres, even[mode]) : mean_in_rows(changes, group.tags[mode]);
    }
    share_out(group, group.weights.shares());
  }
}

// Moves as few chains as it must.
void ModeBalance::share_out(Balanced& group, std::span<const double> shares) {
  const std::uint64_t seed = chains_.next_seed();
  const Tags wanted = proportional_tags(shares, chains_.rows(), random_uniform(seed, 0));
  std::vector<std::size_t> spare;
  for (std::size_t mode = 0; mode < wanted.size(); ++mode) {
    BlockPlane& tag = group.tags[mode];
    int surplus = static_cast<int>(tag.count()) - static_cast<int>(wanted[mode].count());
    for (std::size_t row = seed % kBlockRows; surplus > 0; row = (row + 1) % kBlockRows) {
      if (!tag.test(row)) continue;
      tag.assign(row, false);
      spare.push_back(row);
      --surplus;
    }
  }
  Tags moved(wanted.size());
  for (std::size_t mode = 0; mode < wanted.size(); ++mode) {
    for (std::uint32_t has = group.tags[mode].count(); has < wanted[mode].count(); ++has, spare.pop_back())
      moved[mode].assign(spare.back(), true);
    group.tags[mode] = group.tags[mode] | moved[mode];
  }
  draw_from_centres(group.centres, moved, chains_);
}

}  // namespace hopfit
