#include "inference/missing/pseudo_score.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/bit_kernels.hpp"
#include "inference/missing/border_shifts.hpp"
#include "inference/missing/hub_score.hpp"
#include "inference/sampling/sampler.hpp"

namespace hopfit {
namespace {

// Across a stronger tie than this, most of a mean of 1 / p would come from draws too rare to be seen.
constexpr double kSummedTie = 3;
constexpr double kMaxSummedCells = 12'800;  // in the junction tree of tied values
constexpr int kScoreDraws = 32;
constexpr double kLargestLog = 690;  // of a term in a sum

void overrule(const BlockValues& logs, BlockConditionals& found) {
  for (std::size_t row = 0; row < kBlockRows; ++row) {
    if (std::isnan(logs[row])) continue;
    found.logs[row] = logs[row];
    found.divisors[row] = 1;
  }
}

}  // namespace

class PseudoScorer::Block {
 public:
  Block(const PseudoScorer& scorer, GibbsChains& rows)
      : scorer_(scorer),
        rows_(rows),
        lasting_(scorer.gaps_.factors, rows),
        fresh_(scorer.gaps_.factors, rows) {}

  // Returns the values in the others, if there are any.
  std::vector<BlockPlane> sum_out_small_gaps(std::span<const BlockPlane> missing) {
    // Each neighbour of a gap needs its own sum over it, so a larger one is sampled.
    constexpr std::size_t kMaxVariables = 16;
    constexpr double kMaxCells = 4096;
    std::vector<BlockPlane> large;
    if (std::ranges::none_of(missing, &BlockPlane::any)) return large;
    std::vector<BlockPlane> open(missing.begin(), missing.end());
    const LoneValues& lone = scorer_.gaps_.lone_values();
    lone.take(rows_, open, [&](const LoneValues::Value& value) {
      const Level level = value.likeliest();
      rows_.set_level(value.variable, value.row, level);
      lasting_.add(lone, value, level);
    });
    for (GapWalker gap(scorer_.gaps_.factors, rows_, std::move(open)); gap.next();) {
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
    const std::vector<BlockPlane> tied = tied_among(large);
    find_borders(large);
    rows_.free_only(large);
    rows_.randomise();
    const Sampler sampler(scorer_.model_.terms, scorer_.model_.parameters, rows_,
                          Effort::brisk(rows_.conditionals(), 3 * kScoreDraws));
    sampler.place(rows_, Sampler::Start::kIndependent);
    sampler.sweep(rows_, kScoreDraws);
    for (int draw = 0; draw < kScoreDraws; ++draw) {
      sampler.sweep(rows_, 2);
      fresh_.clear();
      for (GapWalker gap(scorer_.gaps_.factors, rows_, tied); gap.next();) {
        if (!inference_.solve(gap.given(), kMaxSummedCells)) continue;
        settle(gap, inference_.draw(rows_.next_seed()), fresh_, &scorer_.ties_);
      }
      for (auto& [v, sums] : inverse_sums_) {
        find_given_the_rest(v);
        for (double& log : found_.logs) log = std::min(-log, kLargestLog);
        exponentiate(found_.logs, 0);
        for (std::size_t row = 0; row < kBlockRows; ++row)
          sums[row] += found_.logs[row] * found_.divisors[row];
      }
    }
  }

  BlockConditionals& conditionals_of(VariableId v) {
    if (const auto sampled = inverse_sums_.find(v); sampled != inverse_sums_.end()) {
      std::ranges::transform(sampled->second, found_.logs.begin(),
                             [](double sum) { return -std::log(sum / kScoreDraws); });
      found_.divisors.fill(1);
    } else {
      find_given_the_rest(v);
    }
    return found_;
  }

 private:
  void settle(GapWalker& gap, std::span<const Level> state, BorderShifts& shifts, const Graph* ties) {
    gap.fill(state);
    shifts.add(gap, inference_, state, ties);
  }

  // A tie to another sampled value acts only through a further one, so it can be stronger.
  std::vector<BlockPlane> tied_among(const std::vector<BlockPlane>& sampled) const {
    std::vector<BlockPlane> others(sampled.size());
    std::ranges::transform(sampled, others.begin(), std::bit_not());
    std::vector<BlockPlane> tied = tied_values(scorer_.ties_, sampled, others);
    std::ranges::transform(tied, tied_values(scorer_.strong_ties_, sampled, sampled), tied.begin(),
                           std::bit_or());
    return tied;
  }

  void find_borders(std::span<const BlockPlane> open) {
    for (VariableId v = 0; v < open.size(); ++v) {
      if (!open[v].any()) continue;
      for (const std::uint32_t factor : scorer_.gaps_.factors.holding[v]) {
        for (const VariableId w : scorer_.gaps_.factors.scopes[factor]) inverse_sums_.try_emplace(w);
      }
    }
  }

  void find_given_the_rest(VariableId v) {
    const bool is_shifted = lasting_.has(v) || fresh_.has(v);
    if (is_shifted) shifts_.assign((scorer_.conditionals_.levels(v) - 1) * kBlockRows, 0);
    lasting_.apply(v, shifts_);
    fresh_.apply(v, shifts_);
    find_conditionals(scorer_.conditionals_, v, rows_.planes(), is_shifted ? shifts_.data() : nullptr,
                      found_);
  }

  const PseudoScorer& scorer_;
  GibbsChains& rows_;
  GapInference inference_;
  BorderShifts lasting_, fresh_;  // of the small gaps, and of the latest draw
  std::map<VariableId, BlockValues> inverse_sums_;
  std::vector<double> shifts_;
  BlockConditionals found_{};
};

PseudoScorer::PseudoScorer(const Distribution& model, const FullConditionals& conditionals)
    : model_(model),
      conditionals_(conditionals),
      gaps_(model),
      ties_(find_ties(model.terms, model.parameters, kSummedTie)),
      strong_ties_(find_ties(model.terms, model.parameters, kSummedTie + 1)) {}

BlockValues PseudoScorer::score(GibbsChains& rows, std::span<const BlockPlane> missing) const {
  Block block(*this, rows);
  std::map<VariableId, BlockValues> hubs;
  if (const auto large = block.sum_out_small_gaps(missing); !large.empty()) {
    block.sample_large_gaps(large);
    hubs = score_hubs(model_.terms, model_.parameters, rows, missing, large);
  }
  constexpr std::size_t kSafeProduct = 100;  // of divisors, which are at most 1,000
  BlockValues sums{};
  for (std::size_t first = 0; first < missing.size(); first += kSafeProduct) {
    BlockValues products;  // NOLINT(*-member-init): filled below
    products.fill(1);
    for (std::size_t v = first; v < std::min(first + kSafeProduct, missing.size()); ++v) {
      BlockConditionals& found = block.conditionals_of(static_cast<VariableId>(v));
      if (const auto hub = hubs.find(static_cast<VariableId>(v)); hub != hubs.end())
        overrule(hub->second, found);
      for_each_row(missing[v].data(), kBlockWords, [&](std::size_t row) {
        found.logs[row] = 0;
        found.divisors[row] = 1;
      });
      std::ranges::transform(sums, found.logs, sums.begin(), std::plus());
      std::ranges::transform(products, found.divisors, products.begin(), std::multiplies());
    }
    for (std::size_t row = 0; row < kBlockRows; ++row) sums[row] -= std::log(products[row]);
  }
  return sums;
}

}  // namespace hopfit
