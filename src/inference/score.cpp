#include "inference/score.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "inference/impossible.hpp"
#include "inference/missing/gap_inference.hpp"
#include "inference/missing/pseudo_score.hpp"
#include "inference/row_shards.hpp"
#include "machine/lazy.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

// log p(observed values) + log Z: the log-weight of any possible filling, less its log-probability given
// them. NaN where a gap is out of reach.
BlockValues observed_log_weights(const GapTables& gaps, GibbsChains& rows, std::vector<BlockPlane> missing,
                                 double max_cells) {
  BlockValues rest{};
  if (std::ranges::any_of(missing, &BlockPlane::any)) {  // which are at their baselines
    gaps.lone_values().take(
        rows, missing, [&](const LoneValues::Value& value) { rest[value.row] += std::log(value.total); });
  }
  GapInference inference;
  for (GapWalker gap(gaps.factors, rows, std::move(missing)); gap.next();) {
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
  BlockValues weights = log_weights(rows.conditionals(), rows.planes());
  for (std::size_t row = 0; row < kBlockRows; ++row) weights[row] += rest[row];
  return weights;
}

struct ScoringTables {
  explicit ScoringTables(const Distribution& model) : softened(without_impossible_cells(model)) {
    if (!model.impossible.empty()) strict.emplace(model);
  }
  const GapTables& gaps() const { return strict ? *strict : scorer.gaps(); }

  std::optional<GapTables> strict;
  Distribution softened;
  FullConditionals conditionals{softened.terms, softened.parameters};
  PseudoScorer scorer{softened, conditionals};
};

struct ScoreTask {
  static constexpr std::string_view kKind = "score";
  using Round = NoRound;
  using Request = RowShard;
  using Result = RowScores;

  Lent<Distribution> model;
  double max_cells = 0;
  std::uint64_t seed = 0;
  double log_z = NAN;  // not finite unless the log-likelihood is exact
  Lazy<ScoringTables> tables{};

  RowScores run(NoRound /*round*/, const RowShard& shard) const {
    RowScores scores;
    for (std::size_t block = 0; block < block_count(shard.rows.rows()); ++block) {
      check_cancelled();
      add_block(shard.rows, block, shard.own_seed(seed), scores);
    }
    return scores;
  }

  void add_block(const Columns& data, std::size_t block, std::uint64_t own_seed, RowScores& scores) const {
    const ScoringTables& own = tables.get(*model);
    const bool exact = std::isfinite(log_z);
    GibbsChains rows(own.conditionals, own_seed, block);
    rows.load(data);
    const std::vector<BlockPlane> missing = missing_values(data, block);
    const BlockPlane impossible = impossible_rows(*model, data, block);
    const BlockValues weights =
        exact ? observed_log_weights(own.gaps(), rows, missing, max_cells) : BlockValues{};
    const BlockValues pseudo = own.scorer.score(rows, missing);
    BlockPlane incomplete{};
    for (const BlockPlane& plane : missing) incomplete = incomplete | plane;
    scores.incomplete_rows += incomplete.count();
    for (std::size_t i = 0; i < std::min(kBlockRows, data.rows() - block * kBlockRows); ++i) {
      scores.pseudo_log_likelihood.push_back(impossible.test(i) ? -HUGE_VAL : pseudo[i]);
      if (exact)
        scores.log_likelihood.push_back(impossible.test(i) ? -HUGE_VAL
                                                           : weights[i] + own.softened.log_scale - log_z);
    }
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model, max_cells, seed, log_z);
  }
};

double log_z_if_exact(const Factors& factors, double max_cells) {
  const ExactInference whole(factors, max_cells);
  return whole.fits() ? whole.log_z() : NAN;
}

// Whether it is exact depends on the free memory, and all of a run's rows must be scored alike.
double saved_log_z(const Factors& factors, double max_cells) {
  Resumable step("log Z");
  double log_z = NAN;
  if (!step.restore(log_z)) step.save(log_z = log_z_if_exact(factors, max_cells));
  return log_z;
}

}  // namespace

RowScores score_rows(const Distribution& model, const Columns& data, double max_cells, std::uint64_t seed,
                     bool is_whole_job) {
  ScoreTask task{model, max_cells, seed};
  const ScoringTables& tables = task.tables.get(model);
  task.log_z = is_whole_job ? saved_log_z(tables.gaps().factors, max_cells)
                            : log_z_if_exact(tables.gaps().factors, max_cells);
  const RowShards cuts(data, 4 * tables.conditionals.sweep_seconds() * slowing_by_gaps(data));
  RowScores scores;
  scores.pseudo_log_likelihood.reserve(data.rows());
  const auto append = [&](std::size_t, const RowScores& part) {
    std::ranges::copy(part.pseudo_log_likelihood, std::back_inserter(scores.pseudo_log_likelihood));
    std::ranges::copy(part.log_likelihood, std::back_inserter(scores.log_likelihood));
    scores.incomplete_rows += part.incomplete_rows;
  };
  Sharded(task).map_reduce(
      is_whole_job ? cuts.logged_shards() : cuts.shards(), {},
      [&](std::size_t shard) { return cuts.cut(shard); }, append);
  return scores;
}

}  // namespace hopfit
