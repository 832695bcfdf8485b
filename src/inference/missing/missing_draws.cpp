#include "inference/missing/missing_draws.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "inference/row_shards.hpp"
#include "inference/sampling/sampler.hpp"
#include "inference/ties.hpp"
#include "machine/lazy.hpp"

namespace hopfit {

struct RowsToComplete {
  RowShard observed;
  Columns previous;  ///< without columns before the first draw

  template <class Archive>
  void transfer(Archive& archive) {
    archive(observed, previous);
  }
};

/// The master's rows, and its record of which shards the workers hold.
struct DrawnRows {
  RowsToComplete cut(std::size_t shard) const {
    return {RowShards(observed, seconds_a_block).cut(shard),
            latest.size() == 0 ? Columns() : RowShards(latest, seconds_a_block).cut(shard).rows};
  }

  Columns observed, latest;
  double seconds_a_block = 0;
  int round = 0;
  std::vector<int> next_round_held{};  ///< by shard: the one for which its worker needs no rows
};

/// Names a shard. It carries the rows to a worker only if that worker did not draw them the round before.
struct HeldShard {
  void transfer(ByteWriter& writer) const {
    const bool is_held = std::exchange(master->next_round_held[shard], master->round + 1) == master->round;
    writer(shard, is_held ? std::nullopt : std::optional(master->cut(shard)));
  }
  void transfer(ByteReader& reader) { reader(shard, sent); }

  std::size_t shard = 0;
  DrawnRows* master = nullptr;  ///< null on a worker
  std::optional<RowsToComplete> sent{};
};

struct MissingValuesTask {
  static constexpr std::string_view kKind = "draw missing values";
  struct Round {
    std::vector<double> parameters;
    int sweeps = 0;
    std::uint64_t seed = 0;
    Lazy<FullConditionals> conditionals{};

    template <class Archive>
    void transfer(Archive& archive) {
      archive(parameters, sweeps, seed);
    }
  };
  using Request = HeldShard;
  using Result = Columns;

  Lent<TermSet> terms;
  Lazy<Graph> graph{};
  mutable std::mutex mutex{};
  mutable std::map<std::size_t, RowsToComplete> held{};  ///< on a worker, by shard

  Columns run(const Round& round, const Request& request) const {
    if (request.master != nullptr) return complete(round, request.master->cut(request.shard));
    RowsToComplete& rows = hold(request);
    rows.previous = complete(round, rows);
    return rows.previous;
  }

  RowsToComplete& hold(const Request& request) const {
    const std::lock_guard lock(mutex);
    if (request.sent) held[request.shard] = *request.sent;
    return held.at(request.shard);
  }

  Columns complete(const Round& round, const RowsToComplete& rows) const {
    const Columns& observed = rows.observed.rows;
    const bool is_first = rows.previous.size() == 0;
    return run_chains(round.conditionals.get(*terms, round.parameters), observed.rows(),
                      rows.observed.own_seed(round.seed), [&](GibbsChains& chains, std::size_t block) {
                        chains.load(is_first ? observed : rows.previous);
                        draw(round, chains, missing_values(observed, block), is_first);
                      });
  }

  void draw(const Round& round, GibbsChains& chains, const std::vector<BlockPlane>& missing,
            bool is_first) const {
    chains.free_only(missing);
    if (is_first) chains.randomise();
    chains.sweep(std::min(round.sweeps, 1));
    const std::vector<BlockPlane> adjoining = tied_values(graph.get(*terms), missing, missing);
    if (round.sweeps < 2 || std::ranges::none_of(adjoining, &BlockPlane::any)) return;
    chains.free_only(adjoining);  // one sweep was exact for the others
    const Sampler sampler(*terms, round.parameters, chains,
                          Effort::brisk(chains.conditionals(), round.sweeps));
    if (is_first) sampler.place(chains, Sampler::Start::kIndependent);
    sampler.sweep(chains, round.sweeps - 1);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms);
  }
};

struct MissingDraws::State {
  State(const TermSet& terms, DrawnRows drawn)
      : task{terms},
        rows(std::move(drawn)),
        completed(terms.levels(), rows.observed.rows(), BlockColumns::Start::kUnset) {}

  MissingValuesTask task;
  Sharded<MissingValuesTask> sharded{task};
  DrawnRows rows;
  BlockColumns completed;  ///< a shard is overwritten only after it has been read
};

MissingDraws::MissingDraws(const TermSet& terms, Columns data, Columns start)
    : state_(std::make_unique<State>(terms, DrawnRows{std::move(data), std::move(start)})) {}

MissingDraws::~MissingDraws() = default;

const Columns& MissingDraws::next(std::span<const double> parameters, int sweeps, std::uint64_t seed) {
  constexpr int kSweepsOfAPilot = 4;
  constexpr double kUsualSweeps = 4 + kSweepsOfAPilot;
  const TermSet& terms = *state_->task.terms;
  DrawnRows& rows = state_->rows;
  const MissingValuesTask::Round round{{parameters.begin(), parameters.end()}, sweeps, seed};
  // The cuts stay as they first were, so that each shard goes back to its worker.
  if (++rows.round == 1)
    rows.seconds_a_block = kUsualSweeps * round.conditionals.get(terms, parameters).sweep_seconds();
  const RowShards cuts(rows.observed, rows.seconds_a_block);
  Shards shards = cuts.shards();
  shards.seconds *= (sweeps + kSweepsOfAPilot) / kUsualSweeps;
  rows.next_round_held.resize(shards.count);
  BlockColumns& completed = state_->completed;
  state_->sharded.map_reduce(
      shards, round,
      [&](std::size_t shard) {
        return HeldShard{shard, &rows};
      },
      [&](std::size_t shard, const Columns& drawn) { completed.set_rows(cuts.first_block(shard), drawn); });
  rows.latest = completed.columns();
  return rows.latest;
}

}  // namespace hopfit
