#include "inference/sampling/bridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "inference/random.hpp"
#include "inference/sampling/row_slices.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

// Calls visit(tag, row) for each row that has one.
template <class Visit>
void for_each_tagged(const Tags& tags, const Visit& visit) {
  for (std::size_t tag = 0; tag < tags.size(); ++tag)
    for_each_row(tags[tag].data(), kBlockWords, [&](std::size_t row) { visit(tag, row); });
}

// Gives each row a centre with the chance that it is that centre's draw.
Tags draw_tags(const CentreScores& scores, GibbsChains& chains) {
  const std::uint64_t seed = chains.next_seed();
  Tags tags(scores.count);
  std::vector<double> odds(scores.count);
  for (std::size_t row = 0; row < scores.rows; ++row) {
    for (std::size_t c = 0; c < odds.size(); ++c) odds[c] = scores.of(c, row);
    const double total = exponentiate(odds, std::ranges::max(odds));
    tags[weighted_choice(odds, total * random_uniform(seed, row % chains.streams()))].assign(row, true);
  }
  return tags;
}

}  // namespace

Tags even_tags(std::size_t count, std::size_t rows) {
  Tags tags(count);
  for (std::size_t row = 0; row < rows; ++row) tags[row % count].assign(row, true);
  return tags;
}

LevelTally::LevelTally(std::vector<VariableId> variables, std::size_t tags,
                       const FullConditionals& conditionals)
    : variables_(std::move(variables)), tags_(tags) {
  for (const VariableId v : variables_) first_level_.push_back(first_level_.back() + conditionals.levels(v));
  counts_.resize(tags * first_level_.back());
}

void LevelTally::add(const GibbsChains& chains, const Tags& tags) {
  constexpr double kSecondsACount = 2e-9;
  std::vector<std::uint32_t> sizes;
  for (const BlockPlane& tag : tags) sizes.push_back((tag & chains.running()).count());
  const auto tally = [&](std::size_t i) {
    tally_levels(chains.planes(variables_[i]), tags, sizes.data(), chains.rows() / 64,
                 &counts_[tags_ * first_level_[i]]);
  };
  parallel_for(variables_.size(), tally,
               Sharing::by_time(variables_.size(), kSecondsACount * static_cast<double>(counts_.size())));
}

Centres LevelTally::centres(double smoothing) const {
  Centres result{variables_, tags_};
  const double* counts = counts_.data();
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const auto levels = static_cast<std::uint32_t>(first_level_[i + 1] - first_level_[i]);
    for (std::uint32_t level = 0; level < levels; ++level) result.logs.add(0);
    for (std::size_t tag = 0; tag < tags_; ++tag, counts += levels) {
      const double total = std::accumulate(counts, counts + levels, smoothing * levels);
      for (std::uint32_t level = 0; level < levels; ++level)
        result.logs.add(std::log(static_cast<float>((counts[level] + smoothing) / total)));
    }
    result.logs.end_list();
  }
  return result;
}

SavedGroup::SavedGroup(GibbsChains& chains, std::span<const VariableId> variables)
    : chains_(chains), variables_(variables) {
  for (const VariableId v : variables) std::ranges::copy(chains.planes(v), std::back_inserter(planes_));
}

void SavedGroup::restore(const BlockPlane& rows) {
  auto saved = planes_.begin();
  for (const VariableId v : variables_) {
    for (BlockPlane& plane : chains_.planes(v)) plane = (*saved++ & rows) | (plane & ~rows);
  }
}

CentreScores::CentreScores(const Centres& centres, GibbsChains& chains)
    : count(centres.count), rows(chains.rows()), logs(count * kBlockRows) {
  constexpr double kSecondsAValue = 3e-11;
  const ChainBlock block = chains.next_pass();
  const auto score = [&](std::size_t centre) {
    alignas(64) std::array<float, kBlockRows> sums{};  // apart from other threads'
    add_centre_logs(block, centres, centre, sums.data());
    std::ranges::copy(sums, &logs[centre * kBlockRows]);
  };
  parallel_for(
      count, score,
      Sharing::by_time(count, kSecondsAValue * static_cast<double>(rows * count * centres.variables.size())));
}

double CentreScores::log_share(std::size_t centre, std::size_t row) const {
  constexpr double kNegligible = -30;
  double largest = of(centre, row);
  for (std::size_t c = 0; c < count; ++c) largest = std::max(largest, of(c, row));
  double others = -1;
  for (std::size_t c = 0; c < count; ++c) {
    const double log = of(c, row) - largest;
    others += log == 0 ? 1 : log < kNegligible ? 0 : std::exp(log);
  }
  return of(centre, row) - largest - (others > 0 ? std::log1p(others) : 0);
}

Tags CentreScores::nearest() const {
  Tags tags(count);
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t best = 0;
    for (std::size_t c = 1; c < count; ++c) best = of(c, row) > of(best, row) ? c : best;
    tags[best].assign(row, true);
  }
  return tags;
}

double bridge_cost(const Centres& centres, const FullConditionals& conditionals) {
  double cost = 0;
  for (const VariableId v : centres.variables)
    cost +=
        static_cast<double>(conditionals.weights[v].size() + (centres.count + 6) * conditionals.levels(v));
  return cost;
}

Bridge::Bridge(const Centres& centres, GibbsChains& chains)
    : centres_(centres),
      chains_(chains),
      sweep_seconds_(kSecondsAWeight * bridge_cost(centres, chains.conditionals())) {}

void Bridge::sweep(const Tags& tags, double power, bool backwards) {
  for_each_row_slice(chains_.next_pass(), sweep_seconds_, [&](const ChainBlock& slice) {
    std::array<float, kBlockRows> gains{};
    std::array<float, kBlockRows> logs{};
    resample_between(slice, centres_, tags.data(), static_cast<float>(power), backwards, gains.data(),
                     logs.data());
    for (std::size_t row = slice.first_row; row < slice.rows; ++row) {
      gains_[row] += gains[row];
      centre_logs_[row] = logs[row];
    }
  });
}

void Bridge::sweep_under_model() {
  for_each_row_slice(chains_.next_pass(), sweep_seconds_ / 2,
                     [&](const ChainBlock& slice) { resample_group(slice, centres_.variables); });
}

void Bridge::add_step(int steps, BlockValues& logs) const {
  for (std::size_t row = 0; row < chains_.rows(); ++row)
    logs[row] += (gains_[row] - centre_logs_[row]) / steps;
}

BlockValues Bridge::climb(const Tags& tags, int steps) {
  BlockValues logs{};
  for (int step = 0; step < steps; ++step) {
    sweep(tags, static_cast<double>(step) / steps);
    add_step(steps, logs);
  }
  return logs;
}

BlockValues Bridge::descend(const Tags& tags, int steps, const CentreScores& scores) {
  for_each_tagged(tags, [&](std::size_t tag, std::size_t row) { centre_logs_[row] = scores.of(tag, row); });
  BlockValues logs{};
  add_step(steps, logs);
  for (int step = steps - 1; step > 0; --step) {
    sweep(tags, static_cast<double>(step) / steps, true);
    add_step(steps, logs);
  }
  return logs;
}

void draw_from_centres(const Centres& centres, const Tags& tags, GibbsChains& chains) {
  BlockPlane tagged{};
  for (const BlockPlane& tag : tags) tagged = tagged | tag;
  if (!tagged.any()) return;
  SavedGroup saved(chains, centres.variables);
  Bridge(centres, chains).sweep(tags, 0);
  saved.restore(~tagged);
}

double jump(const Centres& centres, int steps, GibbsChains& chains) {
  SavedGroup saved(chains, centres.variables);
  const CentreScores before(centres, chains);
  const Tags from = draw_tags(before, chains);
  const std::uint64_t seed = chains.next_seed();
  Tags to(centres.count);
  for (std::size_t row = 0; row < chains.rows(); ++row)
    to[random_bits(seed, row % chains.streams()) % to.size()].assign(row, true);

  Bridge bridge(centres, chains);
  const BlockValues down = bridge.descend(from, steps, before);
  BlockValues ratios = bridge.climb(to, steps);
  const CentreScores after(centres, chains);
  for_each_tagged(
      from, [&](std::size_t tag, std::size_t row) { ratios[row] -= down[row] + before.log_share(tag, row); });
  for_each_tagged(to, [&](std::size_t tag, std::size_t row) {
    ratios[row] = std::clamp(ratios[row] + after.log_share(tag, row), -600.0, 0.0);
  });
  exponentiate(std::span(ratios).first(chains.rows()), 0);

  BlockPlane refused{};
  double kept = 0;
  double returns = 0;
  for_each_tagged(to, [&](std::size_t tag, std::size_t row) {
    refused.assign(row, random_uniform(~seed, row % chains.streams()) >= ratios[row]);
    if (!from[tag].test(row)) return;
    kept += ratios[row];
    ++returns;
  });
  saved.restore(refused);
  return kept / std::max(returns, 1.0);
}

MeanWeight::MeanWeight(std::span<const double> logs) {
  const double largest = logs.empty() ? -HUGE_VAL : std::ranges::max(logs);
  if (!std::isfinite(largest)) return;
  double sum = 0;
  double squares = 0;
  for (const double value : logs) {
    const double weight = std::exp(value - largest);
    sum += weight;
    squares += weight * weight;
  }
  log = largest + std::log(sum / static_cast<double>(logs.size()));
  effective = sum * sum / squares;
}

}  // namespace hopfit
