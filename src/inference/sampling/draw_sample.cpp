#include "inference/sampling/draw_sample.hpp"

#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"
#include "inference/impossible.hpp"
#include "inference/random.hpp"
#include "inference/row_shards.hpp"
#include "inference/sampling/model_sampler.hpp"
#include "inference/sampling/row_slices.hpp"
#include "machine/lazy.hpp"

namespace hopfit {
namespace {

// Beyond this, looking for a junction tree takes longer than Gibbs sampling does.
constexpr std::size_t kManyVariables = 20'000;

template <class Task>
Columns draw_in_shards(const Task& task, const RowShards& cuts, const Shards& shards, std::size_t rows) {
  BlockColumns drawn(task.model->terms.levels(), rows, BlockColumns::Start::kUnset);
  Sharded(task).map_reduce(
      shards, {}, [&](std::size_t shard) { return cuts.cut(shard); },
      [&](std::size_t shard, const Columns& some) { drawn.set_rows(cuts.first_block(shard), some); });
  return drawn.columns();
}

struct ExactDraws {
  ExactDraws(const Distribution& model, std::span<const Level> evidence, double max_cells, std::uint64_t seed)
      : factors(condition(to_factors(model), evidence)), exact(factors, max_cells) {
    if (exact.fits()) draw = exact.sampler(seed);
  }

  Factors factors;
  ExactInference exact;
  ExactInference::DrawRows draw;
};

struct ExactDrawsTask {
  static constexpr std::string_view kKind = "draw";
  using Round = NoRound;
  using Request = RowShard;
  using Result = Columns;

  Lent<Distribution> model;
  std::vector<Level> evidence;
  double max_cells = 0;
  std::uint64_t seed = 0;
  Lazy<ExactDraws> lazy_draws{};

  const ExactDraws& draws() const { return lazy_draws.get(*model, evidence, max_cells, seed); }
  Columns run(NoRound /*round*/, const RowShard& shard) const {
    return draws().draw(shard.first_block * kBlockRows, shard.rows.rows());
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model, evidence, max_cells, seed);
  }
};

// Each shard makes the tree's tables anew, so it has more values to draw than they have cells.
std::optional<Sample> draw_exactly(const Distribution& model, const SampleRequest& request,
                                   double max_cells) {
  constexpr double kSecondsAValue = 5e-9;
  constexpr double kValuesACell = 4;
  constexpr double kMostCellsOnEachRank = 1e7;
  constexpr std::size_t kLeastBlocks = 8;
  const ExactDrawsTask task{model, request.evidence, max_cells, request.seed};
  const ExactInference& exact = task.draws().exact;
  if (!exact.fits()) return std::nullopt;
  const auto values_a_block = static_cast<double>(kBlockRows * model.terms.variable_count());
  const Columns blank(request.rows);
  const RowShards cuts(
      blank, kSecondsAValue * values_a_block,
      kLeastBlocks + static_cast<std::size_t>(kValuesACell * exact.cells() / values_a_block));
  Shards shards = cuts.logged_shards();
  shards.may_travel = exact.cells() <= kMostCellsOnEachRank;
  return Sample{draw_in_shards(task, cuts, shards, request.rows), std::nullopt, 0};
}

void require_possible(const Distribution& model, const Columns& columns) {
  for (std::size_t block = 0; block < block_count(columns.rows()); ++block) {
    if (!impossible_rows(model, columns, block).any()) continue;
    throw RunError(
        "some Gibbs chains never left the model's impossible cells; raise --memory to sample exactly, or "
        "raise --sweeps");
  }
}

struct ChainsTask {
  static constexpr std::string_view kKind = "sample";
  using Round = NoRound;
  using Request = RowShard;
  using Result = Columns;

  Lent<Distribution> model;  // without impossible cells
  Lent<ModeMoves> moves;
  std::vector<Level> evidence;
  std::uint64_t seed = 0;
  int sweeps = 0;
  Lazy<FullConditionals> conditionals{};

  Columns run(NoRound /*round*/, const RowShard& shard) const {
    return run_chains(conditionals.get(model->terms, model->parameters), shard.rows.rows(),
                      shard.own_seed(seed), [&](GibbsChains& chains, std::size_t) {
                        chains.clamp(evidence);
                        moves->start(chains);
                        moves->sweep(chains, sweeps);
                      });
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model, moves, evidence, seed, sweeps);
  }
};

Columns draw_by_chains(const ModelSampler& prepared, const SampleRequest& request, int sweeps) {
  const ChainsTask task{prepared.softened, prepared.sampler, request.evidence, request.seed, sweeps};
  const Columns blank(request.rows);
  const RowShards cuts(blank, sweeps * prepared.sampler.sweep_cost() * kSecondsAWeight);
  return draw_in_shards(task, cuts, cuts.logged_shards(), request.rows);
}

}  // namespace

Sample draw_sample(const Distribution& model, const SampleRequest& request) {
  const bool large = model.terms.variable_count() > kManyVariables;
  if (auto sample = large ? std::nullopt : draw_exactly(model, request, request.max_cells)) return *sample;
  std::optional<ModelSampler> prepared;
  with_threads_for_slices(model.terms,
                          [&] { prepared.emplace(model, request.evidence, random_bits(~request.seed, 0)); });
  const Mixing& mixing = prepared->mixing;
  if (!mixing.mixed) {
    if (auto sample = draw_exactly(model, request, std::max(request.max_cells, request.max_cells_unmixed)))
      return *sample;
    if (request.only_if_mixed) return {{}, mixing, 0};
  }
  const int sweeps = request.sweeps > 0 ? request.sweeps : mixing.sweeps();
  Columns columns = draw_by_chains(*prepared, request, sweeps);
  require_possible(model, columns);
  return {std::move(columns), mixing, sweeps};
}

}  // namespace hopfit
