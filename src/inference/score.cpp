#include "inference/score.hpp"

#include <atomic>
#include <cmath>

#include "inference/impossible.hpp"
#include "inference/missing/gap_inference.hpp"
#include "inference/missing/pseudo_score.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

// log p(observed values) + log Z: the log-weight of any possible filling, less its log-probability given
// them. NaN where a gap is out of reach.
BlockValues observed_log_weights(const LinkedFactors& factors, const FullConditionals& conditionals,
                                 GibbsChains& rows, const std::vector<BlockPlane>& missing,
                                 double max_cells) {
  BlockValues rest{};
  GapInference inference;
  for (GapWalker gap(factors, rows, missing); gap.next();) {
    if (!inference.solve(gap.given(), max_cells)) {
      rest[gap.row()] = NAN;
    } else if (inference.log_z() == -HUGE_VAL) {
      rest[gap.row()] = -HUGE_VAL;
    } else {
      const std::span<const Level> state = inference.most_probable();
      gap.fill(state);
      rest[gap.row()] -= inference.log_probability(state);
    }
  }
  BlockValues weights = log_weights(conditionals, rows.planes());
  for (std::size_t row = 0; row < kBlockRows; ++row) weights[row] += rest[row];
  return weights;
}

}  // namespace

RowScores score_rows(const Distribution& model, const Columns& data, double max_cells, std::uint64_t seed) {
  const LinkedFactors factors(model);
  const ExactInference whole(factors, max_cells);
  const double log_z = whole.fits() ? whole.log_z() : NAN;
  const bool exact = std::isfinite(log_z);
  const Distribution softened = without_impossible_cells(model);
  const FullConditionals conditionals(softened.terms, softened.parameters);
  const PseudoScorer scorer(softened, conditionals);
  RowScores scores{std::vector<double>(data.rows()), std::vector<double>(exact ? data.rows() : 0)};
  std::atomic<std::size_t> incomplete_count = 0;
  const std::size_t blocks = block_count(data.rows());
  Stage stage("score", static_cast<double>(blocks));
  parallel_for(blocks, [&](std::size_t block) {
    GibbsChains rows(conditionals, seed, block);
    rows.load(data);
    const std::vector<BlockPlane> missing = missing_values(data, block);
    const BlockPlane impossible = impossible_rows(model, data, block);
    const BlockValues weights =
        exact ? observed_log_weights(factors, conditionals, rows, missing, max_cells) : BlockValues{};
    const BlockValues pseudo = scorer.score(rows, missing);
    BlockPlane incomplete{};
    for (const BlockPlane& plane : missing) incomplete = incomplete | plane;
    incomplete_count += incomplete.count();
    for (std::size_t i = 0, row = block * kBlockRows; i < kBlockRows && row < data.rows(); ++i, ++row) {
      scores.pseudo_log_likelihood[row] = impossible.test(i) ? -HUGE_VAL : pseudo[i];
      if (exact)
        scores.log_likelihood[row] = impossible.test(i) ? -HUGE_VAL : weights[i] + softened.log_scale - log_z;
    }
    stage.advance();
  });
  scores.incomplete_rows = incomplete_count;
  return scores;
}

}  // namespace hopfit
