#include "inference/thaw.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/bit_kernels.hpp"
#include "inference/random.hpp"
#include "inference/score_kernels.hpp"
#include "inference/ties.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kMaxPatterns = 16;
constexpr std::size_t kFewChains = 4;

}  // namespace

// A group that is too varied for a few patterns may hold tighter ones that are not.
Thaw::Thaw(const TermSet& terms, std::span<const double> parameters, const GibbsChains& examples) {
  std::set<std::vector<VariableId>> seen;
  for (const double strength : {kStrongTie, 1.5 * kStrongTie, 2 * kStrongTie}) {
    const Graph ties = find_ties(terms, parameters, strength);
    if (ties.edge_count() == 0) return;
    const Ragged<VariableId> components = ties.components();
    for (std::size_t c = 0; c < components.size(); ++c) {
      Group group;
      std::ranges::remove_copy_if(components[c], std::back_inserter(group.variables),
                                  [&](VariableId v) { return examples.holds(v); });
      if (group.variables.size() > 1 && seen.insert(group.variables).second && group.find_patterns(examples))
        groups_.push_back(std::move(group));
    }
  }
}

BlockPlane Thaw::Group::chains_in(std::span<const Level> pattern, const GibbsChains& chains) const {
  BlockPlane found = ~BlockPlane{};
  for (std::size_t i = 0; i < variables.size(); ++i) found = found & chains.at(variables[i], pattern[i]);
  return found;
}

// Returns whether they hold enough of the examples to be worth their cost.
bool Thaw::Group::find_patterns(const GibbsChains& examples) {
  std::set<std::pair<std::uint32_t, std::vector<Level>>, std::greater<>> by_count;
  BlockPlane counted{};
  for (std::size_t row = 0; row < kBlockRows; ++row) {
    if (counted.test(row)) continue;
    std::vector<Level> pattern(variables.size());
    std::ranges::transform(variables, pattern.begin(), [&](VariableId v) { return examples.level(v, row); });
    const BlockPlane alike = chains_in(pattern, examples);
    counted = counted | alike;
    by_count.emplace(alike.count(), std::move(pattern));
  }
  std::size_t covered = 0;
  for (const auto& [count, pattern] : by_count) {
    if (patterns.size() >= (count < kFewChains ? kMaxPatterns / 4 : kMaxPatterns)) break;
    patterns.push_back(pattern);
    covered += count;
  }
  return patterns.size() > 1 && covered >= kBlockRows / 4;
}

void Thaw::Group::set(std::span<const Level> pattern, const BlockPlane& chosen, GibbsChains& chains) const {
  for (std::size_t i = 0; i < variables.size(); ++i) chains.set_level(variables[i], chosen, pattern[i]);
}

// By pattern, then by chain; only those of the `open` chains mean anything, and it changes their levels.
std::vector<double> Thaw::Group::weights(GibbsChains& chains, const BlockPlane& open) const {
  std::vector<double> all;
  BlockValues largest;  // NOLINT(*-member-init): filled below
  largest.fill(-HUGE_VAL);
  for (const std::vector<Level>& pattern : patterns) {
    set(pattern, open, chains);
    const BlockValues logs = log_weights(chains.conditionals(), chains.planes(), variables);
    all.insert(all.end(), logs.begin(), logs.end());
    for (std::size_t row = 0; row < kBlockRows; ++row) largest[row] = std::max(largest[row], logs[row]);
  }
  for (std::size_t first = 0; first < all.size(); first += kBlockRows) {
    for (std::size_t row = 0; row < kBlockRows; ++row) all[first + row] -= largest[row];
  }
  exponentiate(all, 0);
  return all;
}

void Thaw::Group::redraw(GibbsChains& chains) const {
  BlockPlane open{};
  for (const std::vector<Level>& pattern : patterns) open = open | chains_in(pattern, chains);
  std::vector<double> below = weights(chains, open);
  for (std::size_t i = kBlockRows; i < below.size(); ++i) below[i] += below[i - kBlockRows];
  const std::uint64_t seed = chains.next_seed();
  std::array<BlockPlane, kMaxPatterns> drawn{};
  for_each_row(open.data(), kBlockWords, [&](std::size_t row) {
    const double target = random_uniform(seed, row) * below[below.size() - kBlockRows + row];
    std::size_t pattern = 0;
    for (std::size_t p = 0; p + 1 < patterns.size(); ++p)
      pattern += below[p * kBlockRows + row] <= target ? 1 : 0;
    drawn[pattern].assign(row, true);
  });
  for (std::size_t p = 0; p < patterns.size(); ++p) set(patterns[p], drawn[p], chains);
}

// A redraw works out the log-odds of every level in every pattern, so a costly one is taken less often.
std::size_t Thaw::Group::period(const FullConditionals& conditionals) const {
  constexpr std::size_t kAffordableOdds = 6;  // for a variable
  constexpr std::size_t kLongestPeriod = 8;
  std::size_t odds = 0;
  for (const VariableId v : variables) odds += patterns.size() * (conditionals.levels(v) - 1);
  return std::min(1 + odds / (kAffordableOdds * variables.size()), kLongestPeriod);
}

void Thaw::redraw(GibbsChains& chains) const {
  for (const Group& group : groups_) {
    if (chains.next_seed() % group.period(chains.conditionals()) == 0) group.redraw(chains);
  }
}

void Thaw::sweep(GibbsChains& chains, int sweeps) const {
  for (int i = 0; i < sweeps; ++i) {
    chains.sweep(1);
    redraw(chains);
  }
}

}  // namespace hopfit
