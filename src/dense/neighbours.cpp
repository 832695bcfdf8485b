#include <algorithm>
#include <array>
#include <cmath>

#include "data/aligned.hpp"
#include "dense/neighbour_kernels.hpp"
#include "dense/potts.hpp"
#include "model/resumable.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

// Each pair is compared once: a panel with the sequences that follow its rows. Early panels have more of
// those, so a shard takes every so many.
struct NeighboursTask {
  static constexpr std::string_view kKind = "weights";
  using Round = NoRound;
  using Request = std::size_t;
  using Result = std::vector<std::uint32_t>;

  Lent<LetterMatrix> sequences;
  std::size_t most_mismatches = 0, shards = 0;

  Result run(NoRound /*round*/, std::size_t shard) const {
    Result counts(sequences->rows());
    Aligned<std::uint8_t> letters;
    for (std::size_t first = shard * kPanelRows; first < counts.size(); first += shards * kPanelRows) {
      transpose_panel(first, letters.filled(sequences->sites * kPanelRows, 0));
      count_panel({letters.data(), sequences->sites, most_mismatches}, first, counts);
    }
    return counts;
  }

  void transpose_panel(std::size_t first, std::uint8_t* letters) const {
    for (std::size_t row = first; row < std::min(first + kPanelRows, sequences->rows()); ++row) {
      const auto sequence = sequences->row(row);
      for (std::size_t site = 0; site < sequence.size(); ++site)
        letters[site * kPanelRows + row - first] = sequence[site];
    }
  }

  void count_panel(const Panel& panel, std::size_t first, Result& counts) const {
    std::array<std::uint8_t, kPanelRows> found{};
    for (std::size_t other = first + 1; other < counts.size(); ++other) {
      check_cancelled();
      const std::size_t count = find_neighbours(panel, sequences->row(other).data(), found.data());
      std::size_t earlier = 0;
      for (; earlier < count && first + found[earlier] < other; ++earlier) ++counts[first + found[earlier]];
      counts[other] += static_cast<std::uint32_t>(earlier);
    }
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(sequences, most_mismatches, shards);
  }
};

}  // namespace

std::vector<std::uint32_t> count_neighbours(const LetterMatrix& sequences, double identity) {
  constexpr std::size_t kMostShards = 256;
  constexpr double kSecondsALetter = 3e-12;
  constexpr double kRounding = 1e-9;  // 0.8 of 5 sites is 4
  const std::size_t rows = sequences.rows();
  const auto sites = static_cast<double>(sequences.sites);
  const NeighboursTask task{
      sequences, static_cast<std::size_t>(std::clamp((1 - identity) * sites + kRounding, 0.0, sites)),
      std::min(kMostShards, (rows + kPanelRows - 1) / kPanelRows)};
  std::vector<std::uint32_t> counts(rows, 1);
  Shards shards{task.shards, kSecondsALetter * static_cast<double>(rows * rows) * sites};
  Resumable step("weights", task.most_mismatches);
  step.restore(shards.first, counts);
  Sharded(task).map_reduce(shards, {}, [&](std::size_t shard, const std::vector<std::uint32_t>& found) {
    std::ranges::transform(counts, found, counts.begin(), std::plus());
    step.offer(shard + 1, counts);
  });
  step.keep(shards.count, counts);
  return counts;
}

}  // namespace hopfit
