#include "inference/gibbs.hpp"

#include <algorithm>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "inference/gibbs_chains.hpp"

namespace hopfit {
namespace {

// Collects what run(chains, block) leaves in each block's chains.
template <class Run>
Columns run_chains(const FullConditionals& conditionals, std::size_t rows, std::uint64_t seed,
                   const Run& run) {
  std::vector<std::uint32_t> levels(conditionals.size());
  for (VariableId v = 0; v < levels.size(); ++v) levels[v] = conditionals.levels(v);
  BlockColumns result(levels, rows);
#pragma omp parallel for schedule(dynamic) if (rows > kBlockRows)
  for (std::size_t block = 0; block < block_count(rows); ++block) {
    GibbsChains chains(conditionals, seed, block);
    run(chains, block);
    chains.store(result);
  }
  return result.columns();
}

// How often each of a block's missing cells was at each level.
class VisitTally {
 public:
  VisitTally(const Columns& data, std::size_t block) {
    for (VariableId v = 0; v < data.size(); ++v) {
      if (!data[v].has_missing) continue;
      for_each_row(data[v].missing() + block * kBlockWords, kBlockWords, [&](std::size_t row) {
        cells_.push_back({v, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(data[v].levels)});
        visits_.resize(visits_.size() + data[v].levels - 1);
      });
    }
  }

  void add(const FullConditionals& conditionals, std::span<const BlockPlane> planes) {
    ++draws_;
    auto visit = visits_.begin();
    for (const Cell& cell : cells_) {
      for (const BlockPlane& plane :
           planes.subspan(conditionals.first_plane[cell.variable], cell.levels - 1)) {
        *visit++ += plane.test(cell.row) ? 1 : 0;
      }
    }
  }

  void set_most_visited(const FullConditionals& conditionals, std::span<BlockPlane> planes) const {
    auto visit = visits_.begin();
    for (const Cell& cell : cells_) {
      const auto end = visit + cell.levels - 1;
      const auto best = std::max_element(visit, end);
      const std::uint32_t baseline = draws_ - std::accumulate(visit, end, 0U);
      const Word bit = Word{1} << (cell.row % 64);
      for (std::uint32_t p = conditionals.first_plane[cell.variable]; visit != end; ++visit, ++p) {
        Word& word = planes[p][cell.row / 64];
        word = visit == best && *best > baseline ? word | bit : word & ~bit;
      }
    }
  }

 private:
  struct Cell {
    VariableId variable;
    std::uint16_t row, levels;
  };

  std::vector<Cell> cells_;
  std::vector<std::uint32_t> visits_;  // of each cell's non-baseline levels
  std::uint32_t draws_ = 0;
};

}  // namespace

Columns gibbs_sample(const FullConditionals& conditionals, std::span<const Level> evidence, std::size_t rows,
                     int sweeps, std::uint64_t seed) {
  return run_chains(conditionals, rows, seed, [&](GibbsChains& chains, std::size_t) {
    chains.clamp(evidence);
    chains.randomise();
    chains.sweep(sweeps);
  });
}

Columns impute(const TermSet& terms, std::span<const double> parameters, const Columns& data,
               const Columns* previous, int sweeps, std::uint64_t seed) {
  const FullConditionals conditionals(terms, parameters);
  return run_chains(conditionals, data.rows(), seed, [&](GibbsChains& chains, std::size_t) {
    chains.load(previous == nullptr ? data : *previous);
    chains.free_only_missing(data);
    if (previous == nullptr) chains.randomise();
    chains.sweep(sweeps);
  });
}

Columns impute_most_probable(const FullConditionals& conditionals, const Columns& data, int sweeps,
                             std::uint64_t seed) {
  return run_chains(conditionals, data.rows(), seed, [&](GibbsChains& chains, std::size_t block) {
    chains.load(data);
    chains.free_only_missing(data);
    chains.randomise();
    chains.sweep(sweeps / 4);
    VisitTally tally(data, block);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      chains.sweep(1);
      tally.add(conditionals, chains.planes());
    }
    tally.set_most_visited(conditionals, chains.planes());
  });
}

}  // namespace hopfit
