#include "inference/pseudo_score.hpp"

#include <cmath>
#include <map>

#include "data/bit_kernels.hpp"
#include "inference/border_shifts.hpp"

namespace hopfit {
namespace {

// Across a stronger tie than this, most of a mean of 1 / p would come from draws too rare to be seen.
constexpr double kSummedTie = 3;
constexpr int kScoreDraws = 32;

}  // namespace

class PseudoScorer::Block {
 public:
  Block(const PseudoScorer& scorer, GibbsChains& rows)
      : scorer_(scorer), rows_(rows), lasting_(scorer.factors_, rows), fresh_(scorer.factors_, rows) {}

  // Returns the values in the others, if there are any.
  std::vector<BlockPlane> sum_out_small_gaps(std::span<const BlockPlane> missing) {
    constexpr std::size_t kMaxVariables = 16;
    constexpr double kMaxCells = 4096;
    std::vector<BlockPlane> large;
    for (GapWalker gap(scorer_.factors_, rows_, {missing.begin(), missing.end()}); gap.next();) {
      if (gap.variables().size() <= kMaxVariables && inference_.solve(gap.given(), kMaxCells)) {
        settle(gap, inference_.most_probable(), lasting_, nullptr);
      } else {
        gap.mark(large);
      }
    }
    return large;
  }

  // 1 / p(x_v | other observed values) is the mean of 1 / p(x_v | those and some of the missing values) over
  // draws of the latter. They are the ones without strong ties; the rest are summed out at each draw.
  void sample_large_gaps(const std::vector<BlockPlane>& large) {
    const Graph& ties = scorer_.ties_;
    const auto tied = tied_values(ties, large, std::vector(large.size(), ~BlockPlane{}));
    find_borders(large);
    rows_.free_only(large);
    rows_.randomise();
    rows_.sweep(kScoreDraws);
    for (int draw = 0; draw < kScoreDraws; ++draw) {
      rows_.sweep(2);
      fresh_.clear();
      for (GapWalker gap(scorer_.factors_, rows_, tied); gap.next();) {
        if (!inference_.solve(gap.given(), kMaxRedrawCells)) continue;
        settle(gap, inference_.draw(rows_.next_seed()), fresh_, &ties);
      }
      for (auto& [v, sums] : inverse_sums_)
        add_inverse_conditionals(scorer_.conditionals_, v, rows_.planes(), shifts_of(v), sums);
    }
  }

  BlockValues logs_of(VariableId v) {
    const auto found = inverse_sums_.find(v);
    if (found == inverse_sums_.end())
      return conditional_logs(scorer_.conditionals_, v, rows_.planes(), shifts_of(v));
    for (double& sum : found->second) sum = -std::log(sum / kScoreDraws);
    return found->second;
  }

 private:
  void settle(GapWalker& gap, std::span<const Level> state, BorderShifts& shifts, const Graph* ties) {
    gap.fill(state);
    shifts.add(gap, inference_, state, ties);
  }

  void find_borders(std::span<const BlockPlane> open) {
    for (VariableId v = 0; v < open.size(); ++v) {
      if (!open[v].any()) continue;
      for (const std::uint32_t factor : scorer_.factors_.holding[v]) {
        for (const VariableId w : scorer_.factors_.scopes[factor]) inverse_sums_.try_emplace(w);
      }
    }
  }

  const double* shifts_of(VariableId v) {
    shifts_.assign((scorer_.conditionals_.levels(v) - 1) * kBlockRows, 0);
    lasting_.apply(v, shifts_);
    fresh_.apply(v, shifts_);
    return shifts_.data();
  }

  const PseudoScorer& scorer_;
  GibbsChains& rows_;
  GapInference inference_;
  BorderShifts lasting_, fresh_;  // of the small gaps, and of the latest draw
  std::map<VariableId, BlockValues> inverse_sums_;
  std::vector<double> shifts_;
};

PseudoScorer::PseudoScorer(const Model& model, const FullConditionals& conditionals)
    : conditionals_(conditionals),
      factors_(model),
      ties_(find_ties(model.terms, model.parameters, kSummedTie)) {}

BlockValues PseudoScorer::score(GibbsChains& rows, std::span<const BlockPlane> missing) const {
  Block block(*this, rows);
  if (const auto large = block.sum_out_small_gaps(missing); !large.empty()) block.sample_large_gaps(large);
  BlockValues sums{};
  for (VariableId v = 0; v < missing.size(); ++v) {
    BlockValues logs = block.logs_of(v);
    for_each_row(missing[v].data(), kBlockWords, [&](std::size_t row) { logs[row] = 0; });
    for (std::size_t row = 0; row < kBlockRows; ++row) sums[row] += logs[row];
  }
  return sums;
}

}  // namespace hopfit
