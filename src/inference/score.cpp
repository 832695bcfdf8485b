#include "inference/score.hpp"

#include <cmath>

#include "inference/exact_inference.hpp"
#include "inference/gibbs_chains.hpp"
#include "inference/impossible.hpp"
#include "inference/score_kernels.hpp"

namespace hopfit {
namespace {

BlockPlane incomplete_rows(const Columns& data, std::size_t block) {
  BlockPlane rows{};
  for (std::size_t v = 0; v < data.size(); ++v) {
    if (data[v].levels > 1) rows = rows | BlockPlane::missing_from(data[v], block);
  }
  return rows;
}

BlockValues complete_pseudo_logs(const FullConditionals& conditionals, GibbsChains& rows) {
  BlockValues sums{};
  for (VariableId v = 0; v < conditionals.size(); ++v) {
    const BlockValues logs = conditional_logs(conditionals, v, rows.planes());
    for (std::size_t row = 0; row < kBlockRows; ++row) sums[row] += logs[row];
  }
  return sums;
}

// 1 / p(x_v | other observed values) is the mean of 1 / p(x_v | all others) over the missing values' draws.
BlockValues incomplete_pseudo_logs(const FullConditionals& conditionals, GibbsChains& rows,
                                   const Columns& data, std::size_t block) {
  constexpr int kDraws = 32;
  rows.free_only_missing(data);
  rows.randomise();
  rows.sweep(kDraws);
  std::vector<BlockValues> inverses(conditionals.size());
  for (int draw = 0; draw < kDraws; ++draw) {
    rows.sweep(2);
    for (VariableId v = 0; v < inverses.size(); ++v)
      add_inverse_conditionals(conditionals, v, rows.planes(), inverses[v]);
  }
  BlockValues sums{};
  for (VariableId v = 0; v < inverses.size(); ++v) {
    const BlockPlane missing = BlockPlane::missing_from(data[v], block);
    for (std::size_t row = 0; row < kBlockRows; ++row) {
      sums[row] -= missing.test(row) ? 0 : std::log(inverses[v][row] / kDraws);
    }
  }
  return sums;
}

// The logarithm of the evidence's share of Z, or NaN if that is out of reach.
double log_z_given(const Factors& factors, std::span<const Level> evidence, double max_cells) {
  const Factors given = condition(factors, evidence);
  const ExactInference exact(given, max_cells);
  return exact.fits() ? exact.log_z() : NAN;
}

}  // namespace

RowScores score_rows(const Model& model, const Columns& data, double max_cells, std::uint64_t seed) {
  const Factors factors = to_factors(model);
  const double log_z = log_z_given(factors, {}, max_cells);
  const bool exact = std::isfinite(log_z);
  const Model softened = without_impossible_cells(model);
  const FullConditionals conditionals(softened.terms, softened.parameters);
  RowScores scores{std::vector<double>(data.rows()), std::vector<double>(exact ? data.rows() : 0)};
  std::size_t incomplete_count = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : incomplete_count) if (data.rows() > kBlockRows)
  for (std::size_t block = 0; block < block_count(data.rows()); ++block) {
    GibbsChains rows(conditionals, seed, block);
    rows.load(data);
    const BlockPlane incomplete = incomplete_rows(data, block);
    const BlockPlane impossible = impossible_rows(model, data, block);
    const BlockValues weights = exact ? log_weights(conditionals, rows.planes()) : BlockValues{};
    const BlockValues pseudo = incomplete.any() ? incomplete_pseudo_logs(conditionals, rows, data, block)
                                                : complete_pseudo_logs(conditionals, rows);
    incomplete_count += incomplete.count();
    for (std::size_t i = 0, row = block * kBlockRows; i < kBlockRows && row < data.rows(); ++i, ++row) {
      scores.pseudo_log_likelihood[row] = impossible.test(i) ? -HUGE_VAL : pseudo[i];
      if (!exact) continue;
      const bool plain = !incomplete.test(i) && !impossible.test(i);
      scores.log_likelihood[row] =
          (plain ? weights[i] + softened.log_scale : log_z_given(factors, data.row(row), max_cells)) - log_z;
    }
  }
  scores.incomplete_rows = incomplete_count;
  return scores;
}

}  // namespace hopfit
