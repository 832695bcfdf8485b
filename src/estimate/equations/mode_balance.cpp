#include "estimate/equations/mode_balance.hpp"

#include "data/bit_kernels.hpp"
#include "inference/random.hpp"

namespace hopfit {
namespace {

double mean_in_rows(const BlockValues& values, const BlockPlane& rows) {
  return sum_common_rows(std::array{rows.data()}, kBlockWords, values.data()) / rows.count();
}

}  // namespace

ModeBalance::ModeBalance(const Sampler& sampler, GibbsChains& chains) : chains_(chains) {
  for (const ModalGroup& group : sampler.groups()) {
    if (group.steps > 0 || !group.weights) continue;
    groups_.push_back({group.centres, *group.weights, CentreScores(group.centres, chains).nearest()});
    share_out(groups_.back());
  }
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
    share_out(group);
  }
}

// Moves as few chains as it must.
void ModeBalance::share_out(Balanced& group) {
  const std::uint64_t seed = chains_.next_seed();
  const Tags wanted = proportional_tags(group.weights.shares(), kBlockRows, random_uniform(seed, 0));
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
