#include "inference/sampling/pilot.hpp"

#include <algorithm>
#include <numeric>

#include "data/bit_kernels.hpp"

namespace hopfit {
namespace {

// Every `period`th row, from `first` on.
BlockPlane every_nth_row(std::size_t period, std::size_t first) {
  BlockPlane plane{};
  for (std::size_t row = first; row < kBlockRows; row += period) plane.assign(row, true);
  return plane;
}

// The rows of each stream's chain number `chain`.
BlockPlane rows_of_chain(std::size_t chain, std::size_t streams) {
  return BlockPlane::rows_before((chain + 1) * streams, 0) & ~BlockPlane::rows_before(chain * streams, 0);
}

// The plane in which all four chains of a stream have the bit of its chain number `chain`.
BlockPlane copied_from_chain(const BlockPlane& plane, std::size_t chain, std::size_t streams) {
  BlockPlane result{};
  if (streams == 16) {
    result[0] = (plane[0] >> 16 * chain & 0xFFFF) * 0x0001'0001'0001'0001;
  } else {
    for (std::size_t w = 0; w < kBlockWords; ++w) result[w] = plane[2 * chain + w % 2];
  }
  return result;
}

// Empty if that is simply the first rows.
std::vector<std::size_t> freest_rows(const GibbsChains& examples) {
  if (!examples.holds_any()) return {};
  std::vector<std::uint32_t> counts(examples.rows());
  for (VariableId v = 0; v < examples.conditionals().size(); ++v) {
    const BlockPlane free = examples.free(v);
    if (free != examples.running())
      for_each_row(free.data(), kBlockWords, [&](std::size_t row) { ++counts[row]; });
  }
  if (std::ranges::max(counts) == 0) return {};
  std::vector<std::size_t> rows(counts.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return counts[row]; });
  std::erase_if(rows, [&](std::size_t row) { return counts[row] == 0; });
  return rows;
}

}  // namespace

Pilot::Pilot(GibbsChains& examples, std::size_t rows, std::span<const VariableId> loose)
    : chains(examples.conditionals(), examples.next_seed(), 0, rows) {
  chains.couple(rows / 4);
  copy_examples(examples, loose);
  set_constant_starts();
  chains.sweep(sweeps = 2);
  turn_last_chains_round();
}

// The free values of every other stream are drawn at random instead.
void Pilot::copy_examples(GibbsChains& examples, std::span<const VariableId> loose) {
  const BlockPlane every_other = every_nth_row(2, 0);
  const std::vector<std::size_t> rows = freest_rows(examples);
  const auto copy = [&](const BlockPlane& plane) {
    BlockPlane chosen = plane;
    for (std::size_t stream = 0; !rows.empty() && stream < chains.streams(); ++stream)
      chosen.assign(stream, plane.test(rows[stream / 2 % rows.size()]));
    return copied_from_chain(chosen, 0, chains.streams());
  };
  std::ranges::transform(examples.planes(), chains.planes().begin(), copy);
  if (examples.holds_any()) {
    std::vector<BlockPlane> free(examples.conditionals().size());
    for (VariableId v = 0; v < free.size(); ++v) free[v] = copy(examples.free(v));
    for (const VariableId v : loose) free[v] = free[v] | every_other;
    chains.free_only(std::move(free));
  }
  chains.randomise();
  std::ranges::transform(examples.planes(), chains.planes(), chains.planes().begin(),
                         [&](const BlockPlane& example, const BlockPlane& random) {
                           return (random & every_other) | (copy(example) & ~every_other);
                         });
}

void Pilot::set_constant_starts() {
  const std::size_t streams = chains.streams();
  const BlockPlane second = rows_of_chain(1, streams);
  const BlockPlane constant = rows_of_chain(0, streams) | second;
  std::vector<BlockPlane> at_level;  // the second chains take the levels but the baseline in turn
  for (VariableId v = 0; v < chains.conditionals().size(); ++v) {
    const std::span<BlockPlane> planes = chains.planes(v);
    if (at_level.size() != planes.size()) {
      at_level.clear();
      for (std::size_t l = 0; l < planes.size(); ++l)
        at_level.push_back(second & every_nth_row(planes.size(), l));
    }
    const BlockPlane set = chains.free(v) & constant;
    for (std::size_t l = 0; l < planes.size(); ++l) planes[l] = (at_level[l] & set) | (planes[l] & ~set);
  }
}

// Each level gives way to the next.
void Pilot::turn_last_chains_round() {
  const BlockPlane last = rows_of_chain(3, chains.streams());
  for (VariableId v = 0; v < chains.conditionals().size(); ++v) {
    const BlockPlane rows = chains.free(v) & last;
    BlockPlane below = chains.at(v, 0);
    for (BlockPlane& plane : chains.planes(v)) {
      const BlockPlane turned = copied_from_chain(std::exchange(below, plane), 2, chains.streams());
      plane = (turned & rows) | (plane & ~rows);
    }
  }
}

std::uint32_t Pilot::streams_apart(VariableId v) {
  std::array<Word, 2> apart{};
  for (const BlockPlane& plane : chains.planes(v)) {
    if (chains.streams() == 16) {
      const Word steps = plane[0] ^ plane[0] >> 16;
      apart[0] |= (steps | steps >> 16 | steps >> 32) & 0xFFFF;
    } else {
      for (std::size_t w = 2; w < kBlockWords; ++w) apart[w % 2] |= plane[w] ^ plane[w - 2];
    }
  }
  return apart[0] == 0 && apart[1] == 0 ? 0 : std::popcount(apart[0]) + std::popcount(apart[1]);
}

void Pilot::run(const std::function<void()>& move) {
  // Chains that are still apart by then are taken to be stuck, and their modes are sought.
  constexpr std::uint32_t kMostSweeps = 32;
  const auto variables = static_cast<VariableId>(chains.conditionals().size());
  apart_.clear();
  for (std::uint32_t sweep = 0; sweep < kMostSweeps; ++sweep) {
    chains.sweep(1);
    move();
    ++sweeps;
    VariableId met = 0;
    while (met < variables && streams_apart(met) < least_streams()) ++met;
    if (met == variables) return apart_.clear();
    if (sweep + kLooks < kMostSweeps) continue;
    apart_.resize(variables);
    for (VariableId v = 0; v < variables; ++v) apart_[v] += streams_apart(v);
  }
  if (std::ranges::max(apart_) < kLooks * least_streams()) apart_.clear();
}

}  // namespace hopfit
