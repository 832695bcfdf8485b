#include "inference/missing/draw_missing.hpp"

#include <algorithm>
#include <optional>

#include "inference/row_shards.hpp"
#include "inference/sampling/sampler.hpp"
#include "inference/ties.hpp"
#include "machine/lazy.hpp"

namespace hopfit {
namespace {

struct MissingValuesTask {
  static constexpr std::string_view kKind = "draw missing values";
  using Round = NoRound;
  using Request = std::pair<RowShard, std::optional<Columns>>;  // the data, and their previous completion
  using Result = Columns;

  Lent<TermSet> terms;
  std::vector<double> parameters;
  int sweeps = 0;
  std::uint64_t seed = 0;
  Lazy<Graph> graph{};
  Lazy<FullConditionals> conditionals{};

  Columns run(NoRound /*round*/, const Request& request) const {
    const RowShard& data = request.first;
    return run_chains(conditionals.get(*terms, parameters), data.rows.rows(), data.own_seed(seed),
                      [&](GibbsChains& chains, std::size_t block) {
                        chains.load(request.second ? *request.second : data.rows);
                        draw(chains, missing_values(data.rows, block), !request.second);
                      });
  }

  void draw(GibbsChains& chains, const std::vector<BlockPlane>& missing, bool is_first) const {
    chains.free_only(missing);
    if (is_first) chains.randomise();
    chains.sweep(std::min(sweeps, 1));
    const std::vector<BlockPlane> adjoining = tied_values(graph.get(*terms), missing, missing);
    if (sweeps < 2 || std::ranges::none_of(adjoining, &BlockPlane::any)) return;
    chains.free_only(adjoining);  // one sweep was exact for the others
    const Sampler sampler(*terms, parameters, chains, Effort::brisk(chains.conditionals(), sweeps));
    if (is_first) sampler.place(chains, Sampler::Start::kIndependent);
    sampler.sweep(chains, sweeps - 1);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms, parameters, sweeps, seed);
  }
};

}  // namespace

Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed) {
  constexpr int kSweepsOfAPilot = 4;
  const MissingValuesTask task{terms, {parameters.begin(), parameters.end()}, sweeps, seed};
  const double seconds =
      (sweeps + kSweepsOfAPilot) * task.conditionals.get(terms, parameters).sweep_seconds();
  const RowShards cuts(data, seconds);
  const auto request = [&](std::size_t shard) {
    MissingValuesTask::Request rows{cuts.cut(shard), std::nullopt};
    if (previous != nullptr) rows.second = RowShards(*previous, seconds).cut(shard).rows;
    return rows;
  };
  BlockColumns completed(terms.levels(), data.rows(), BlockColumns::Start::kUnset);
  Sharded(task).map_reduce(cuts.shards(), {}, request, [&](std::size_t shard, const Columns& rows) {
    completed.set_rows(cuts.first_block(shard), rows);
  });
  return completed.columns();
}

}  // namespace hopfit
